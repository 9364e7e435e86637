"""Croissant 1.0 metadata: every file with its checksum, and the CSV tables as record sets."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from annotation.kinds import Data
from annotation.releases import card
from annotation.releases.archives import CROISSANT
from annotation.releases.draft import Draft

_TERMS = [
    *("citeAs", "column", "extract", "field", "fileObject", "fileProperty", "fileSet", "format", "includes"),
    *("isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex"),
    *("repeated", "replace", "separator", "source", "subField", "transform"),
]
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_FORMATS = {".csv": "text/csv", ".jsonl": "application/jsonlines", ".json": "application/json"}
_TYPES = {int: "sc:Integer", float: "sc:Float", str: "sc:Text", bool: "sc:Boolean"}


def write(draft: Draft) -> None:
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": draft.title,
        "description": " ".join(filter(None, [card.simulation_notice(draft), card.overview(draft)])),
        **({"license": draft.options.license} if draft.options.license else {}),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": _FORMATS.get(PurePosixPath(path).suffix, "text/plain"),
                "sha256": file["sha256"],
            }
            for path, file in draft.files.items()
        ],
        "recordSet": [_record_set(path, columns) for path, columns in draft.tables.items()],
    }
    draft.write_json(CROISSANT, metadata)
    draft.contents[CROISSANT] = "Croissant metadata"


def _record_set(path: str, columns: Mapping[str, type]) -> Data:
    name = PurePosixPath(path).stem
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "dataType": _TYPES[kind],
            "source": {"fileObject": {"@id": path}, "extract": {"column": column}},
        }
        for column, kind in columns.items()
    ]
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}
