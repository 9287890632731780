"""Which of the groups in a map are real, and what sets them apart."""

from dimred_core.analyses.groups.evidence import SAME_GROUP, VERDICTS, Group, Groups, Verdict
from dimred_core.analyses.groups.judge import judge_groups, overlaps_in
from dimred_core.analyses.groups.profiles import Profile, layout_drivers, profile

__all__ = [
    "SAME_GROUP",
    "VERDICTS",
    "Group",
    "Groups",
    "Profile",
    "Verdict",
    "judge_groups",
    "layout_drivers",
    "overlaps_in",
    "profile",
]
