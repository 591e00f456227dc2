"""Time and size of the report on a corpus. The targets on cosmere are 5 s and 5 MB.

python benchmarks/report.py CORPUS [--embedder NAME] [--method NAME]...
"""

import argparse
import tempfile
import time
from pathlib import Path

import entitag


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--embedder", default="local")
    parser.add_argument(
        "--method", action="append", help="repeatable; by default learned, kmeans and keyword"
    )
    arguments = parser.parse_args()
    methods = arguments.method or ["learned", "kmeans", "keyword"]
    evaluation = entitag.evaluate(entitag.read_corpus(arguments.corpus), arguments.embedder, methods)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        # The clock covers importing matplotlib and resampling every interval, as a user's first report does.
        wall, cpu = time.perf_counter(), time.process_time()
        entitag.report.write_report(evaluation, path)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        megabytes = path.stat().st_size / 1e6
    print(evaluation, end="\n\n")
    print(f"Report: {wall:.1f} s ({cpu:.1f} s of CPU), {megabytes:.1f} MB")


if __name__ == "__main__":
    main()
