"""Every environment variable that an operator can set. The manual's page of settings is written from this list."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    """The meaning and the default are Markdown."""

    name: str
    meaning: str
    default: str = "none"


@dataclass(frozen=True)
class Group:
    title: str
    introduction: str
    variables: list[Variable]


SITE = Group(
    "The site",
    "The demo reads only the first of these, and keeps its data in `demo/` inside that folder.",
    [
        Variable(
            "IDEAGENE_DATA_DIR",
            "The folder for uploads, releases, the secret key and the SQLite database.",
            "your user data folder; `~/.local/share/ideagene` on Linux",
        ),
        Variable(
            "IDEAGENE_URL",
            "The address that people type, such as `https://lab.example/ideagene`. The accepted host, secure cookies, "
            "the sub-path and all printed or mailed links follow from it.",
            "this machine only",
        ),
        Variable(
            "DATABASE_URL",
            "A PostgreSQL database, as `postgresql://user:password@host/name`. Percent-encode `/ ? # @` in the "
            "password.",
            "SQLite in the data folder",
        ),
        Variable(
            "REDIS_URL",
            "The broker for Celery, as `redis://host:6379/0`. Give each site a database number of its own.",
            "jobs run inside `serve`",
        ),
    ],
)
MAIL = Group(
    "Mail",
    "Without a mail server, the site shows each invitation link to the admin, who hands it on. The demo sends no mail.",
    [
        Variable(
            "EMAIL_URL",
            "An SMTP server. `smtp+tls://user:password@host` uses STARTTLS on port 587. `smtps://` and `smtp+ssl://` "
            "use TLS on port 465. `smtp://` is plain on port 25, but uses STARTTLS to send a password to another "
            "machine. Add `:PORT` for another port, and percent-encode `/ ? # @` in the name and the password.",
        ),
        Variable(
            "IDEAGENE_MAIL_FROM",
            "The sender, such as `The lab <study@lab.example>`.",
            "`ideagene@` and the site's host",
        ),
    ],
)
SIGN_IN = Group(
    "Sign-in providers",
    "People can sign in through any provider of OpenID Connect. For `<NAME>`, choose a name in capitals, such as "
    "`ORCID` or `CAMPUS`. The demo offers no provider.",
    [
        Variable("IDEAGENE_OIDC_<NAME>_CLIENT_ID", "The client id that the provider gave you.", "required"),
        Variable("IDEAGENE_OIDC_<NAME>_CLIENT_SECRET", "The secret that the provider gave you.", "required"),
        Variable(
            "IDEAGENE_OIDC_<NAME>_ISSUER",
            "The provider's issuer: an `https` address, or `http` on this machine.",
            "known for `ORCID` and `ORCID_SANDBOX`, and otherwise required",
        ),
        Variable("IDEAGENE_OIDC_<NAME>_LABEL", "What the buttons call the provider.", "its name"),
        Variable(
            "IDEAGENE_OIDC_<NAME>_AUTH_METHOD",
            "Set it to `client_secret_basic` if your client is registered that way.",
            "`client_secret_post`, unless the provider offers only `client_secret_basic`",
        ),
    ],
)
MODELS = Group(
    "Models",
    "These set the model named `default`. Further models go in `models.toml` in the data folder, where each key is the "
    "end of a name below in lower case, such as `base_url`. The demo ignores the variables, so that it cannot spend "
    "your credit.",
    [
        Variable(
            "IDEAGENE_LLM_BASE_URL",
            "The address of a server that speaks OpenAI's chat API. It usually ends in `/v1`. Redirects are not "
            "followed.",
            "required",
        ),
        Variable("IDEAGENE_LLM_MODEL", "The name by which the server knows the model.", "required"),
        Variable("IDEAGENE_LLM_API_KEY", "The key. It is sent to this server alone, and never stored in the database."),
        Variable("IDEAGENE_LLM_API_KEY_ENV", "The name of another variable that holds the key."),
        Variable(
            "IDEAGENE_LLM_CONTEXT", "The tokens that a question and its reply may take together; at least 2048.", "4096"
        ),
        Variable(
            "IDEAGENE_LLM_MAX_OUTPUT",
            "The most tokens in a reply, thinking included; at most half of the context. An exam has its own default.",
            "a quarter of the context, up to 4096",
        ),
        Variable("IDEAGENE_LLM_CONCURRENCY", "Calls at once, over all processes that share the data folder.", "2"),
        Variable("IDEAGENE_LLM_TIMEOUT", "The seconds to wait for one reply.", "600"),
        Variable(
            "IDEAGENE_LLM_TRAINING_CUTOFF",
            "The end of the model's training data, such as `2024-06`. Ratings mark ideas whose core paper is older.",
        ),
        Variable(
            "IDEAGENE_LLM_EXTRA_BODY",
            'Further keys for every request, as JSON such as `{"enable_thinking": false}`. In `models.toml` it is a '
            "table.",
        ),
        Variable("IDEAGENE_LLM_INPUT_PRICE", "The price of a million tokens that the model reads."),
        Variable("IDEAGENE_LLM_OUTPUT_PRICE", "The price of a million tokens that the model writes."),
        Variable("IDEAGENE_LLM_CURRENCY", "The currency of the two prices, as three letters such as `USD`."),
    ],
)
PAPERS = Group(
    "Reading papers",
    "PDFs are read and papers compared without any of these.",
    [
        Variable(
            "IDEAGENE_OCR_LANGUAGES",
            "The languages of scanned PDFs as Tesseract's codes, such as `eng+deu`. Scans need the program `ocrmypdf`.",
            "those installed, or English if more than four are",
        ),
        Variable(
            "IDEAGENE_GROBID_URL",
            "A GROBID server that finds the references in PDFs, such as `http://localhost:8070`. It is called even "
            "while look-ups are off, but never by the demo.",
            "the built-in reader",
        ),
        Variable(
            "IDEAGENE_EMBEDDING_MODEL",
            "An ONNX model that compares papers by meaning: its name on the Hugging Face Hub, such as "
            "`Xenova/all-MiniLM-L6-v2`, or a folder with `tokenizer.json` and `model.onnx`. Install "
            "`ideagene[embeddings]` first. If it cannot be loaded, the job uses TF-IDF and says so.",
            "TF-IDF, which needs no download",
        ),
    ],
)
LITERATURE = Group(
    "Literature services",
    "Look-ups ask four public services for papers' details, citations and open full texts.",
    [
        Variable("IDEAGENE_LOOKUPS", "`off` stops all calls to the four services.", "`on`"),
        Variable("IDEAGENE_S2_API_KEY", "A key for Semantic Scholar. Callers without one share a small allowance."),
        Variable("IDEAGENE_OPENALEX_API_KEY", "A key for OpenAlex, which raises the daily allowance."),
        Variable("IDEAGENE_S2_URL", "The address of Semantic Scholar.", "`https://api.semanticscholar.org/graph/v1`"),
        Variable("IDEAGENE_OPENALEX_URL", "The address of OpenAlex.", "`https://api.openalex.org`"),
        Variable(
            "IDEAGENE_ARXIV_URL",
            "The address of arXiv. PDFs are asked for beside its last part, at `/pdf/ID`.",
            "`https://export.arxiv.org/api`",
        ),
        Variable(
            "IDEAGENE_EUROPE_PMC_URL",
            "The address of Europe PMC.",
            "`https://www.ebi.ac.uk/europepmc/webservices/rest`",
        ),
    ],
)
NETWORK = Group(
    "Proxies and certificates",
    "Requests to models, literature services, GROBID and sign-in providers can go through a proxy. Mail cannot. "
    "A proxy's variable may also be named in lower case, which comes first.",
    [
        Variable(
            "HTTPS_PROXY",
            "The proxy for `https` addresses: `http://proxy:3128`, or `socks5://localhost:1080` for SOCKS 5. It may "
            "hold `user:password@`.",
        ),
        Variable("HTTP_PROXY", "The proxy for `http` addresses."),
        Variable("ALL_PROXY", "The proxy for addresses that have neither of those."),
        Variable(
            "NO_PROXY",
            "What is reached directly, with commas between: domains with their subdomains (`lab.example`), hosts with "
            "a port (`gpu:8000`), networks (`10.0.0.0/8`), or `*`. The download of an embedding model knows no "
            "networks.",
            "this machine, always",
        ),
        Variable("SSL_CERT_FILE", "A file of your own certificate authorities, for mail too."),
        Variable("SSL_CERT_DIR", "A folder of your own certificate authorities."),
        Variable("REQUESTS_CA_BUNDLE", "A file of your own certificate authorities, for sign-in providers."),
    ],
)
GROUPS = [SITE, MAIL, SIGN_IN, MODELS, PAPERS, LITERATURE, NETWORK]
VARIABLES = {variable.name: variable for group in GROUPS for variable in group.variables}


def read(name: str) -> str:
    """The value of a variable, or "" if it is unset. A name that is not declared here raises KeyError."""
    return os.environ.get(VARIABLES[name].name, "").strip()


def endings_of(prefix: str) -> list[str]:
    """What follows the prefix in each name that starts with it."""
    return [name.removeprefix(prefix) for name in VARIABLES if name.startswith(prefix)]
