from entitag.cli import main

main()
