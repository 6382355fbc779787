//! Where a line of the source goes.

use crate::ids::GuideId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Core,
    Guide(GuideId),
    Tail,
}
