//! The sizes that `check`, `report`, `diff` and `history` speak of.

mod costs;
mod id;
mod requests;
mod sizes;

pub use costs::{Costs, listed_skills, skill_list_tokens};
pub use id::{Ids, PartId, PartKind};
pub use requests::Request;
pub use sizes::{Schema, Size, Sizes, Totals, union};
