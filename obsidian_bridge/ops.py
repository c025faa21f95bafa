"""The changes that `Wiki.apply` takes. A field left at None leaves the page's value as it is.

A confidence is a number from 0 to 1, or text such as `85%`. A source is a wikilink, a URL, or a
page's path, id or title. A claim is named by its id, or by `PAGE#ID`. `valid_from` and `valid_until`
are a day, a month or a year.

Each class in `Op` also declares its `apply` command, whose help is the first paragraph of its docstring,
its part of `wiki_apply`, and its JSON form.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, NamedTuple


class Form(NamedTuple):
    """Where an op is offered and carried out."""

    command: str  # `apply COMMAND`; JSON takes it for the op's name too
    family: str  # the module of `operations/apply/` that has a function named as the op
    advice: str = ""  # for agents, in the description of `wiki_apply`


class About(NamedTuple):
    """How a field is offered. On the command line, a required one is an argument and any other an option."""

    help: str = ""
    tool: str = ""  # for agents, where `help` will not do
    flag: str = ""  # if it is not the name in kebab case
    metavar: str | None = None
    also: tuple[str, ...] = ()  # other names that JSON may use
    listed_as: str = ""  # the one of those that the schema of a nested object shows
    arguments: int = 0  # how many the command takes for a list, if that is fixed
    repeats: bool = False  # the command takes several, and makes one op of each
    from_file: bool = False  # the command takes `--NAME` or `--NAME-file`


Sources = str | Sequence[str]
Confidence = float | str
_Texts = Sequence[str] | None

_TEXT = About(tool="One fact, in a sentence that names its subject and makes sense alone.", also=("claim",))
_REPLACES = "Repeatable; replaces the list."
_Lookup = Annotated[str, About(tool="The page's id, path or title.")]
_Into = Annotated[str, About(tool="The page that receives it.")]
_Title = Annotated[str, About(tool="The page's title.")]
_Body = Annotated[str, About("The Markdown text.", "Markdown.", from_file=True)]
_ClaimId = Annotated[str, About(tool="A claim's id, or PAGE#ID.", also=("id", "lookup"))]
_TwoClaims = Annotated[Sequence[str], About(tool="The two claims.", metavar="CLAIM_ID CLAIM_ID", arguments=2)]
_Confidence = Annotated[
    Confidence | None, About("From 0 to 1, or a percentage.", "From 0 to 1.", metavar="N")
]
_ValidFrom = Annotated[
    str | None,
    About(
        "Since when it is true: a day, month or year.",
        "Since when it is true: 2024, 2024-03 or 2024-03-05.",
        metavar="DATE",
    ),
]
_Source = Annotated[
    Sources | None,
    About(
        "A wikilink, a page's path, id or title, or a URL. Repeatable.",
        "A source page's id, path or title, or a URL.",
        also=("sources",),
    ),
]


@dataclass(frozen=True, kw_only=True)
class ClaimFields:
    """What `AddClaim`, `UpdateClaim` and `ClaimEntry` all take."""

    source: _Source = None
    quote: Annotated[
        str | None,
        About("Words that the source must contain.", "The source's own words that support the claim."),
    ] = None
    confidence: _Confidence = None
    status: Annotated[
        str | None,
        About("active, contested, resolved or stale.", "active, contested, resolved or stale."),
    ] = None
    valid_from: _ValidFrom = None
    valid_until: Annotated[str | None, About("Until when it is true.", metavar="DATE")] = None


@dataclass(frozen=True)
class _ClaimHead:
    """A base of its own puts these first among the arguments of `ClaimEntry`."""

    text: Annotated[str, _TEXT]
    id: str | None = None


@dataclass(frozen=True)
class ClaimEntry(ClaimFields, _ClaimHead):
    """One of a page's whole list of claims. The fields that it repeats may be given by position."""

    source: _Source = None
    quote: str | None = None
    confidence: Confidence | None = None
    status: str | None = None
    updated: Annotated[str | None, About(also=("updatedAt",), listed_as="updatedAt")] = None
    evidence: Sequence[dict[str, Any]] | None = None  # OpenClaw's form of `source`


@dataclass(frozen=True, kw_only=True)
class PageFields:
    """A list that is given replaces the page's list; an empty one removes it."""

    source_ids: Annotated[
        _Texts, About(f"A source page's id. {_REPLACES}", "The pages that this one rests on.", "--source-id")
    ] = None
    claims: Annotated[
        Sequence[ClaimEntry] | None, About(tool="REPLACES all claims of the page. To add one, use add_claim.")
    ] = None
    questions: Annotated[_Texts, About(f"An open question. {_REPLACES}", "Open questions.", "--question")] = (
        None
    )
    contradictions: Annotated[
        _Texts,
        About(
            f"A known contradiction. {_REPLACES}",
            "Notes in prose.",
            "--contradiction",
        ),
    ] = None
    tags: Annotated[_Texts, About(_REPLACES, "Without #.", "--tag")] = None
    aliases: Annotated[_Texts, About(_REPLACES, "Other names.", "--alias")] = None
    confidence: _Confidence = None
    status: Annotated[str | None, About("The page's status, such as draft.", "Of a page: any word.")] = None


@dataclass(frozen=True)
class CreatePage(PageFields):
    """Create an entity, concept, source, synthesis or report."""

    op: ClassVar[str] = "create_page"
    form: ClassVar[Form] = Form("page", "pages", "Search first.")
    kind: str
    title: _Title
    body: _Body = ""


@dataclass(frozen=True)
class CreateSynthesis(PageFields):
    """Create a synthesis, or replace its summary.

    The person's notes stay.
    """

    op: ClassVar[str] = "create_synthesis"
    form: ClassVar[Form] = Form("synthesis", "pages", "Give sourceIds. Repeat to replace the summary.")
    title: _Title
    body: _Body


@dataclass(frozen=True)
class UpdateMetadata(PageFields):
    """Change a page's properties."""

    op: ClassVar[str] = "update_metadata"
    form: ClassVar[Form] = Form(
        "metadata",
        "pages",
        "A list replaces the stored one.",
    )
    lookup: _Lookup
    clear_confidence: Annotated[bool, About("Remove the page's confidence.", "Of the page.")] = False


@dataclass(frozen=True)
class AddClaim(ClaimFields):
    """Add a claim to a page.

    If the page already has a claim in these words, that claim gains the source instead.
    """

    op: ClassVar[str] = "add_claim"
    form: ClassVar[Form] = Form("claim", "claims", "Records a fact. If one changed, give supersedes.")
    lookup: _Lookup
    text: Annotated[str, _TEXT]
    _: KW_ONLY
    supersedes: Annotated[
        _Texts,
        About(
            "A claim that was true until this one. Repeatable.",
            "Ids of claims that were true until this one.",
            metavar="CLAIM_ID",
        ),
    ] = None
    updated: Annotated[
        str | None,
        About(
            "The day of an old source that states it. Default: today.", metavar="DATE", also=("updatedAt",)
        ),
    ] = None


@dataclass(frozen=True)
class UpdateClaim(ClaimFields):
    """Change a claim. What you leave out stays."""

    op: ClassVar[str] = "update_claim"
    form: ClassVar[Form] = Form("update", "claims", "What you leave out stays.")
    claim_id: _ClaimId
    text: Annotated[str | None, _TEXT._replace(help="The new wording.")] = None
    confirm: Annotated[
        bool, About("It still holds: date it today.", "The claim still holds: date it today.")
    ] = False


@dataclass(frozen=True)
class RetractClaim:
    """Remove a claim from its page. Git keeps it."""

    op: ClassVar[str] = "retract_claim"
    form: ClassVar[Form] = Form("retract", "claims")
    claim_id: _ClaimId


@dataclass(frozen=True)
class RenamePage:
    """Rename a page, and mend every link and source that names it."""

    op: ClassVar[str] = "rename_page"
    form: ClassVar[Form] = Form("rename", "rename", "Links follow.")
    lookup: _Lookup
    new_title: Annotated[str, About(tool="For rename_page.", also=("title",))]


@dataclass(frozen=True)
class EditPage:
    """Change a page's prose: give --append, or --section and --body, or --old and --new.

    An edit cannot reach the frontmatter or a managed block, such as the list of claims.
    """

    op: ClassVar[str] = "edit_page"
    form: ClassVar[Form] = Form("edit", "editing", "Prose only: append, or section + body, or old + new.")
    lookup: _Lookup
    _: KW_ONLY
    append: Annotated[str | None, About("Markdown to add at the end, or at the end of `section`.")] = None
    section: Annotated[
        str | None, About("A heading, or Parent#Child. `body` replaces all under it, subsections too.")
    ] = None
    body: Annotated[str | None, About("The section's new text.", "Markdown.", from_file=True)] = None
    old: Annotated[str | None, About("Text that occurs exactly once.")] = None
    new: Annotated[str | None, About("What replaces `old`; may be empty.")] = None


@dataclass(frozen=True)
class DeletePage:
    """Delete a page, and name the links and citations that it leaves dangling. Git keeps it."""

    op: ClassVar[str] = "delete_page"
    form: ClassVar[Form] = Form("delete", "editing", "The reply names what is left `dangling`.")
    lookup: _Lookup


@dataclass(frozen=True)
class MergePages:
    """Move a page's prose, claims and properties into another, delete it, and mend the links."""

    op: ClassVar[str] = "merge_pages"
    form: ClassVar[Form] = Form("merge", "merging", "For twins: all of `lookup` moves, and links follow.")
    lookup: _Lookup
    into: _Into


@dataclass(frozen=True)
class MoveClaim:
    """Move a claim to another page. It keeps its id, history and disputes."""

    op: ClassVar[str] = "move_claim"
    form: ClassVar[Form] = Form("move", "moving_claims")
    claim_id: _ClaimId
    into: _Into


@dataclass(frozen=True)
class Dispute:
    """Record that two claims conflict: both become contested.

    Lint reports the pair on every device until it is resolved or dismissed.
    """

    op: ClassVar[str] = "dispute"
    form: ClassVar[Form] = Form("dispute", "disputes", "Two claims cannot both be true; the owner decides.")
    claim_ids: _TwoClaims


@dataclass(frozen=True)
class Resolve:
    """Settle a dispute: the first claim supersedes the others.

    They were wrong, unless `changed` or `valid_from` says that they held until the first began to.
    """

    op: ClassVar[str] = "resolve"
    form: ClassVar[Form] = Form("resolve", "disputes", "Settles a dispute; the losers become stale.")
    winner_id: Annotated[str, About(tool="The claim that holds.", also=("winner",))]
    loser_ids: Annotated[
        Sequence[str], About(tool="The claims that it supersedes.", metavar="LOSER_ID...", also=("losers",))
    ]
    _: KW_ONLY
    changed: Annotated[
        bool,
        About("The others were true once, not wrong.", "For resolve: the losers were true once, not wrong."),
    ] = False
    valid_from: _ValidFrom = None


@dataclass(frozen=True)
class Dismiss:
    """Record that two claims do not conflict.

    That holds until the text of either changes.
    """

    op: ClassVar[str] = "dismiss"
    form: ClassVar[Form] = Form("dismiss", "disputes", "Two claims do not conflict after all.")
    claim_ids: _TwoClaims


@dataclass(frozen=True)
class Revert:
    """Undo one commit, keeping later changes. This also restores a deleted page."""

    op: ClassVar[str] = "revert"
    form: ClassVar[Form] = Form("revert", "revert")
    commit: Annotated[str, About(tool="From wiki_history, or from an earlier reply.")]


_ProposalId = Annotated[str, About(tool="For the owner only.", metavar="ID...", also=("id",), repeats=True)]


@dataclass(frozen=True)
class Approve:
    """Carry out an agent's proposal, unless what it is about has changed since."""

    op: ClassVar[str] = "approve"
    form: ClassVar[Form] = Form("approve", "proposals", "Refused to agents.")
    proposal_id: _ProposalId


@dataclass(frozen=True)
class Reject:
    """Turn down an agent's proposal."""

    op: ClassVar[str] = "reject"
    form: ClassVar[Form] = Form("reject", "proposals", "Refused to agents.")
    proposal_id: _ProposalId


# In the order in which agents read of them.
Op = (
    AddClaim
    | UpdateClaim
    | RetractClaim
    | MoveClaim
    | CreatePage
    | EditPage
    | CreateSynthesis
    | UpdateMetadata
    | RenamePage
    | MergePages
    | DeletePage
    | Dispute
    | Resolve
    | Dismiss
    | Revert
    | Approve
    | Reject
)
