"""The whole Words of Brandon study in one command: python examples/wob/run.py"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import arcanum
import click
import inputs
import published
import tables
from arcanum import note

import entitag
from entitag import study
from entitag.terminal import printable, progress

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
REPRESENTATIONS = ["kmeans", "gmm-diag", "gmm-full", "kde"]


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.option("--dump", type=INPUT_FILE, help="Read a saved JSON list of Arcanum entries.")
@click.option("--corpus", "corpus_file", type=INPUT_FILE, help="Read any corpus file, and download nothing.")
@click.option("--cases", "cases_file", type=INPUT_FILE, help="Disambiguation cases in the study's form.")
@click.option(
    "--embedder", "names", multiple=True, show_default="local", help="Repeat it to compare several."
)
@click.option("--study-models", is_flag=True, help="Add the study's four hosted models. They cost money.")
@click.option(
    "--method",
    "methods",
    type=click.Choice(entitag.method_names()),
    multiple=True,
    default=["learned", *REPRESENTATIONS, "keyword", "hybrid"],
    help="Run only these, and k-means.",
)
@click.option("--rerank", is_flag=True, help="Add rerank, which needs torch and takes hours without a GPU.")
@click.option("--entity", show_default="the most frequent", help="Whose errors and neighbours to show.")
@click.option("--language", default="english", help="The language of the texts.")
@click.option("--dry-run", is_flag=True, help="Get the data, say how much would be embedded, and stop.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    show_default="wob in entitag's cache",
    help="Where downloads are kept.",
)
@click.option(
    "--site",
    type=click.Path(file_okay=False, path_type=Path),
    show_default="site in the folder of --data",
    help="Where the archive is published.",
)
@click.option("--arcanum-url", default=arcanum.LIVE_SITE, help="Where Arcanum is.")
@click.option("--study-url", default=inputs.STUDY_DATA, help="Where the study's data files are.")
@click.option(
    "--delay", default=arcanum.POLITE_DELAY, help="Seconds between requests; never less for the live site."
)
def main(
    names: tuple[str, ...],
    study_models: bool,
    methods: tuple[str, ...],
    rerank: bool,
    entity: str | None,
    language: str,
    dry_run: bool,
    data: Path | None,
    site: Path | None,
    **sources: Any,
) -> None:
    """Run the Words of Brandon study, print its tables beside its published figures, and publish its site."""
    specs = [*names, *published.MODELS.values()] if study_models else names or ["local"]
    embedders = list({e.name: e for e in (entitag.get_embedder(spec, language) for spec in specs)}.values())
    chosen = list(dict.fromkeys(["kmeans", *methods, *["rerank"] * rerank]))
    data = data or entitag.cache_folder() / "wob"
    corpus, types, cases, about_cases = load(language, data, **sources)

    frequent = [name for name, _ in Counter(tag for tags in corpus.tags for tag in tags).most_common()]
    if not frequent:
        raise entitag.InputError(f"None of the {len(corpus):,} entries is tagged with an entity.")
    if (entity := entity or frequent[0]) not in frequent:
        raise entitag.InputError(f"No entity is named {entity!r}. The most frequent is {frequent[0]!r}.")
    vocabulary = entitag.Vocabulary({*frequent, *(case.entity for case in cases)})
    entity_texts = [text for method in chosen for text in entitag.get_method(method).entity_texts(vocabulary)]
    announce_cost(embedders, [*corpus.texts, *(case.text for case in cases), *entity_texts])
    if dry_run:
        note("Dry run: nothing was embedded.")
        return

    note("Evaluating the representations as published...")
    representations = [method for method in chosen if method in REPRESENTATIONS]
    as_in_study = entitag.evaluate(corpus, embedders, representations, language=language, as_published=True)
    click.echo(as_in_study.description)
    click.echo("The published figures are for the study's own 7,813 entries and 622 entities.")
    click.echo(tables.models(as_in_study))

    note("Evaluating entitag's defaults...")
    by_default = entitag.evaluate(corpus, embedders, chosen, language=language)
    kmeans = as_in_study[embedders[0].name, "kmeans"]
    click.echo(tables.representations(as_in_study, by_default))
    click.echo(tables.sparsity(kmeans, by_default.best))
    click.echo(tables.errors(kmeans, entity))

    note("Running the three small tests...")
    embedder_of: dict[str, Any] = {"none": "none"} | {embedder.name: embedder for embedder in embedders}
    runs = [(embedder.name, "kmeans", True) for embedder in embedders]
    runs += [(result.embedder, result.method, False) for result in by_default.results]
    disambiguations = {
        (name, method, as_published): study.measure_disambiguation(
            corpus, cases, embedder_of[name], method, language=language, as_published=as_published
        )
        for name, method, as_published in progress(runs if cases else [], "Disambiguation", unit="method")
    }
    click.echo(
        tables.disambiguation(disambiguations, about_cases)
        if cases
        else "\nThere are no disambiguation cases."
    )
    shown = list(dict.fromkeys([entity, *frequent[:3]]))
    click.echo(tables.similarity({e.name: study.similar_entities(corpus, shown, e) for e in embedders}))
    found = {
        f"kmeans as published ({e.name})": study.measure_discovery(corpus, e, "kmeans", as_published=True)
        for e in embedders
    }
    found[by_default.best.name] = study.measure_discovery(
        corpus, embedder_of[by_default.best.embedder], by_default.best.method, language=language
    )
    click.echo(tables.discovery(found))
    click.echo(tables.rankings(as_in_study, disambiguations))

    note("Publishing the site...")
    title = None if sources["corpus_file"] else "Words of Brandon"
    free = next((embedder for embedder in embedders if not embedder.hosted), "none")
    try:
        publish(corpus, types, free, language, site or data / "site", title)
    except entitag.MissingExtraError as error:
        note(f"No site was published. {error}")


def publish(
    corpus: entitag.Corpus,
    types: dict[str, str],
    embedder: entitag.Embedder | str,
    language: str,
    folder: Path,
    title: str | None,
) -> None:
    """Write the archive and its graph, with the likely suggestions marked as unreviewed."""
    shareable = corpus.shareable()
    entries = zip(shareable.ids, shareable.texts, shareable.tags, strict=True)
    used = sorted({tag for tags in corpus.tags for tag in tags})
    collection = entitag.Collection(
        [{"id": id, "text": text, "tags": tags} for id, text, tags in entries],
        vocabulary=entitag.Vocabulary(entitag.Entity(name, type=types.get(name, "")) for name in used),
        embedder=embedder,
        language=language,
    )
    collection.publish(folder, title=title, accept_above=0.5)
    note(f"The site is in {folder}")


def announce_cost(embedders: list[entitag.Embedder], texts: list[str]) -> None:
    """Say how much each embedder has yet to embed."""
    for embedder in embedders:
        missing = embedder.uncached(texts)
        note(
            f"{embedder.name}: {len(missing):,} texts ({sum(map(len, missing)):,} characters) are not cached."
        )


def load(
    language: str,
    data: Path,
    dump: Path | None,
    corpus_file: Path | None,
    cases_file: Path | None,
    arcanum_url: str,
    study_url: str,
    delay: float,
) -> tuple[entitag.Corpus, dict[str, str], list[study.Case], str]:
    """Load the corpus, its entities' types, the disambiguation cases, and a sentence about the cases."""
    if dump and corpus_file:
        raise click.UsageError("Give --dump or --corpus, not both.")
    if corpus_file:
        corpus, types = entitag.read_corpus(corpus_file), {}
    else:
        study_site = arcanum.Site(study_url, data)
        types = inputs.read_types(inputs.study_file(study_site, inputs.TAG_TYPES))
        cases_file = cases_file or inputs.study_file(study_site, inputs.CASES)
        if dump is None:
            delay = max(delay, arcanum.POLITE_DELAY) if "coppermind.net" in arcanum_url.lower() else delay
            dump = data / "entries.json"
            site = arcanum.Site(arcanum_url, data / str(urlsplit(arcanum_url).hostname), delay)
            arcanum.save(dump, arcanum.download_entries(site))
            note(f"The dump is {dump}")
        corpus = inputs.read_dump(dump, types)
    if cases_file is None:
        cases = study.cases_from_tags(corpus, language=language)
        about = f"{len(cases)} entries that name an entity, labelled by their own tags."
        return corpus, types, cases, about
    cases, n_whole = inputs.read_cases(cases_file, corpus)
    about = f"{len(cases)} cases: {n_whole} whole entries and {len(cases) - n_whole} snippets."
    return corpus, types, cases, about


if __name__ == "__main__":
    try:
        main()
    except (entitag.EntitagError, OSError) as error:
        sys.exit(f"Error: {printable(str(error))}")
