"""What a column's name says about it."""

import re
from itertools import takewhile

_CODED = {"zip", "zipcode", "postcode", "postal", "plz", "fips", "ssn"}
_NUMBERING = {"no", "nr", "number", "num", "code", "key"}
IDENTIFYING = {"id", "uuid", "guid", "identifier", "sku", "isbn"}
_NUMBERED_THINGS = {"account", "case", "customer", "employee", "invoice", "order", "participant",
                    "patient", "phone", "record", "respondent", "row", "serial", "subject", "area",
                    "product", "student", "sample", "country", "item", "cust", "emp", "acct", "hh",
                    "household", "person", "member", "client", "subj", "resp", "roll"}  # fmt: skip
# A column may be called just this and hold their numbers. "Area" or "sample" is as often an amount.
_REGISTERED = {"account", "customer", "cust", "client", "employee", "invoice", "order", "patient",
               "student", "member", "person", "user", "household", "policy", "contract", "ticket",
               "supplier", "vendor", "store", "kunde", "kunden", "cliente"}  # fmt: skip
_UNITS = {"patient", "person", "subject", "subj", "participant", "respondent", "customer", "client",
          "user", "student", "pupil", "child", "employee", "household", "account", "speaker",
          "animal", "site", "station", "device", "machine", "sensor", "store", "shop", "school",
          "hospital", "firm", "company", "country", "state", "county", "city", "plot"}  # fmt: skip
_KINDS = {"class", "category", "cluster", "label", "type", "species", "segment", "topic", "group"}
_SORTING = _KINDS - {"topic"} | {"kind", "plan", "service", "region", "has"}
# Numbers under these names stand for categories, as do those of the standard classifications.
_NOMINAL = re.compile(
    r"region|state|province|county|country|district|precinct|ward|tract|neighbou?rhood|race|ethnic"
    r"|ethnicity|religion|marital(?: status)?|occupation|industry|sector|brand|chain|clinic"
    r"|cent(?:er|re)|site|litter|batch|(?:occ|isco|sic|naics|nace|icd) ?\d*|.+code"
    r"|label|class|cluster|category|species|digit"
)
_DATES = {"date", "datetime", "timestamp", "datum", "fecha"}
_RELATING = {"to", "till", "until", "since", "from", "at", "as", "per", "by", "before", "after"}
_SPANS = {
    "valid",
    "effective",
    "active",
    "period",
    "contract",
    "service",
    "coverage",
    "ship",
    "use",
}
_YEARS = {"year", "yr", "fy", "jahr", "année", "annee", "año", "ano", "anno", "jaar", "år", "rok"}
_PERIODS = {"month", "week", "day", "quarter", "period", "time", "season", "wave", "cohort",
            "yearmonth", "yyyymm", "monat", "mois", "mes", "woche", "tag"}  # fmt: skip
_EVENTS = {"start", "started", "end", "ended", "ending", "created", "updated", "modified", "opened",
           "closed", "joined", "hired", "signup", "due", "shipped", "dob", "since"}  # fmt: skip
_QUALIFIERS = {"at", "on", "of", "billing", "report", "reporting", "fiscal", "calendar", "order",
               "invoice", "survey", "first", "last", "customer", "member"}  # fmt: skip
# When a house was built or a person born is its age, and "per year" is a rate.
_NOT_WHEN = re.compile(r"birth|born|built|blt|remod|renov|found|establish|construct|\bper\b")
_WORD, _HUMP = re.compile(r"[^\W_]+|#"), re.compile(r"(?<=[a-z])(?=[A-Z])")


def name_words(name: str) -> list[str]:
    return _WORD.findall((name if name.lower() == name else _HUMP.sub(" ", name)).lower())


def is_named_as_code(name: str) -> bool:
    words = name_words(name) or [""]
    last = words[-1]
    joined = last.endswith("id") and last.removesuffix("id") in _NUMBERED_THINGS | {"user"}
    numbered = len(words) == 2 and words[0] in _NUMBERED_THINGS and last in _NUMBERING
    leading = words[0] == "id" and len(words) > 1 and not last.isdecimal()
    return bool(last in IDENTIFYING or leading or _CODED & set(words) or numbered or joined)


def is_named_as_registered(name: str) -> bool:
    """As in "Customer", "Policy #" or "Kundennummer", but not "Customer age" or "No. customer"."""
    words = name_words(re.sub(r"(?i)(?<=\w)(nummer|nr)\b", " nr", name))
    things = words[:-1] if words[1:] and words[-1] in _NUMBERING | {"#", "ref"} else words
    return bool(things) and _REGISTERED.issuperset(things)


def is_named_as_nominal(name: str) -> bool:
    return bool(_NOMINAL.fullmatch(" ".join(name_words(name))))


def ends_as_code(name: str) -> bool:
    """As do "docno" and "hid", but also "acid": the values must speak too."""
    return "".join(name_words(name)).endswith(("id", "no", "nr", "num", "number", "code"))


def may_name_a_key(name: str) -> bool:
    if name.isdecimal():  # as are all of an array's thousands
        return False
    tests = (ends_as_code, is_named_as_unit, is_named_as_nominal, is_named_as_numbered)
    return any(test(name) for test in tests)


def is_named_as_numbered(name: str) -> bool:
    """As in "PlantNo" or "Block", which may number an experiment's parts."""
    words = name_words(name)
    return words in (["block"], ["replicate"]) or (len(words) > 1 and words[-1] in _NUMBERING)


def is_named_as_kind(name: str) -> bool:
    return not _KINDS.isdisjoint(name_words(name))


def is_about_kinds(name: str) -> bool:
    """As are "category name" and "phone service", though their other word may name someone."""
    return not _SORTING.isdisjoint(name_words(name))


def is_named_as_unit(name: str) -> bool:
    words = set(name_words(name))
    return bool(words & _UNITS) and words <= {*_UNITS, "name"}


def mentions_a_date(name: str) -> bool:
    return not _DATES.isdisjoint(name_words(name))


def is_named_as_date(name: str) -> bool:
    """As in "order date" or "valid to date", but not "sales to date", which is an amount."""
    before = list(takewhile(lambda word: word not in _DATES, name_words(name)))
    subject = set(takewhile(lambda word: word not in _RELATING, before))
    is_related = not _RELATING.isdisjoint(before)
    return mentions_a_date(name) and (not is_related or subject <= _EVENTS | _QUALIFIERS | _SPANS)


def is_named_as_time(name: str) -> bool:
    """As in "Month" or "created_at", but not "day_minutes"."""
    words = set(name_words(name)) - _QUALIFIERS
    return bool(words) and words <= _PERIODS | _EVENTS | _YEARS


def is_named_as_origin(name: str) -> bool:
    """As in "birth date", which gives an age, and not the time of a row."""
    return bool(_NOT_WHEN.search(" ".join(name_words(name))))


def is_named_as_year(name: str) -> bool:
    return not _YEARS.isdisjoint(name_words(name)) and not is_named_as_origin(name)
