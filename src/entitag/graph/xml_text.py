"""Making values safe to write as XML."""

import json
import re
from typing import Any

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def for_xml(value: Any) -> Any:
    """Turn lists, which GraphML lacks, into JSON, and spell out the characters that XML forbids."""
    if isinstance(value, dict):
        return {key: for_xml(item) for key, item in value.items()}
    if isinstance(value, list):
        value = json.dumps(value, ensure_ascii=False)
    return _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", value) if isinstance(value, str) else value
