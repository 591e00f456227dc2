"""Finding judges by name."""

from dataclasses import replace
from functools import cache
from typing import Any

from entitag.embedding.lookup import named_options
from entitag.errors import InputError, JudgeError
from entitag.judges.chat import AzureOpenAIJudge, CohereJudge, GeminiJudge, OpenAIJudge
from entitag.judges.cross_encoder import CrossEncoderJudge
from entitag.judges.judge import Judge
from entitag.judges.rerankers import VoyageReranker
from entitag.judges.run import JudgeRun
from entitag.plugins import Catalogue

_BUILT_IN = (OpenAIJudge, AzureOpenAIJudge, GeminiJudge, CohereJudge, VoyageReranker, CrossEncoderJudge)


@cache
def installed_judges() -> Catalogue[type[Judge] | Judge]:
    """Return the judge of each provider. The plugins are loaded on first use."""
    return Catalogue("entitag_judges", _identify, _BUILT_IN)


def get_judge(spec: str | Judge, **options: Any) -> Judge:
    """Build a judge from its name. Nothing is sent until the judge is asked to rate an entry.

    Args:
        spec: "provider:model", the name of a registered judge, or a `Judge`, which is returned as it is.
            Options can follow: "openai:MODEL?concurrency=4".
        **options: For the provider's class, such as `base_url` or `api_key`.
    """
    if not isinstance(spec, str | Judge):
        raise InputError(f'A judge is a name, such as "openai:MODEL", or a Judge object; not {spec!r:.40}.')
    judge = spec if isinstance(spec, Judge) else _build(spec, options)
    if not (judge.name and isinstance(judge.name, str)):
        raise InputError(f"{type(judge).__name__} needs a name, under which its ratings are cached.")
    return judge


def judge_run(judge: str | Judge | JudgeRun, limit: int) -> JudgeRun:
    """Return a `JudgeRun` with this limit. If given a run, keep its count of the questions sent."""
    return replace(judge, limit=limit) if isinstance(judge, JudgeRun) else JudgeRun(get_judge(judge), limit)


def _build(spec: str, options: dict[str, Any]) -> Judge:
    name, _, query = spec.partition("?")
    provider, _, model = name.partition(":")
    judges = installed_judges()
    if (offer := judges.offers.get(provider.lower())) is None:
        if provider in judges.broken:
            raise JudgeError(f"The plugin {provider!r} is broken: {judges.broken[provider]}")
        raise InputError(
            f"There is no judge {provider!r}. Choose {', '.join(judges.offers)}, with a model where it has "
            'several, as in "openai:MODEL".'
        )
    if isinstance(offer, type) and offer.provider:
        kind = offer.class_for(model)
        return kind(model or None, **named_options(kind, model, query, options, "judge"))
    if model or query or options:
        raise InputError(f"The judge {provider} takes neither a model nor options.")
    return offer() if isinstance(offer, type) else offer


def _identify(offer: Any) -> tuple[str, type[Judge] | Judge]:
    if not issubclass(offer if isinstance(offer, type) else type(offer), Judge):
        raise TypeError(f"{offer!r} is neither a Judge nor a subclass of it")
    is_provider = offer.provider and isinstance(offer, type)
    return offer.provider if is_provider else offer.name, offer
