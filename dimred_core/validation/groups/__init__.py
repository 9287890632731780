"""Which of the groups in a map are real, and what sets them apart."""

from dimred_core.validation.groups.evidence import SAME_GROUP, VERDICTS, Group, Groups, Verdict
from dimred_core.validation.groups.judge import judge_groups, overlaps_in
from dimred_core.validation.groups.profiles import Profile, layout_drivers, profile
from dimred_core.validation.groups.stand_ins import noise_twin

__all__ = [
    "SAME_GROUP",
    "VERDICTS",
    "Group",
    "Groups",
    "Profile",
    "Verdict",
    "judge_groups",
    "layout_drivers",
    "noise_twin",
    "overlaps_in",
    "profile",
]
