"""The prompts in use. To reword one, give its file the next version: drafts are told apart by these names."""

from ideagene.llm.prompts import Prompt

PROPOSE = Prompt(__package__, "propose", 1)
MERGE = Prompt(__package__, "merge", 1)
CHECK = Prompt(__package__, "check", 1)
CONTRIBUTION = Prompt(__package__, "contribution", 1)
DIFF = Prompt(__package__, "diff", 1)

GENOME_PROMPTS = ", ".join(map(str, [PROPOSE, MERGE, CHECK, CONTRIBUTION]))
DIFF_PROMPTS = str(DIFF)


def source_detail(model_id: str, prompts: str) -> str:
    return f"{model_id} ({prompts})"
