from entitag.cli import run

run()
