"""Help that puts the everyday options first, and the others in groups."""

import click

EVERYDAY = "Options"
GROUPS = {
    "Reading the corpus": [
        "id_column", "text_columns", "tags_column", "group_column", "tag_separator", "encoding", "sheet",
        "strip_html", "exclude", "decisions", "no_decisions",
    ],
    "The model": [
        "embedder", "vectors", "dry_run", "method", "methods", "per_entity_thresholds", "seed", "finetune",
        "scheduler",
    ],
    "A second opinion": ["judge", "judge_limit"],
    "Folds": ["n_folds", "new_folds", "keep_groups", "rounds", "as_published"],
    "Particular methods": ["centroids", "rerank_first", "rerank_top", "cross_encoder", "train_reranker"],
}  # fmt: skip


class GroupedHelp(click.Command):
    """A command with many options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        group_of = {name: group for group, names in GROUPS.items() for name in names}
        records = [(p, record) for p in self.get_params(ctx) if (record := p.get_help_record(ctx))]
        records.sort(key=lambda item: not item[0].required)
        for group in (EVERYDAY, *GROUPS):
            if own := [record for p, record in records if group_of.get(p.name or "", EVERYDAY) == group]:
                with formatter.section(group):
                    formatter.write_dl(own)
