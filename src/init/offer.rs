//! All that a draft says of one section.

use super::anchors::Anchor;
use super::prohibitions::Prohibition;

pub struct Offer {
    pub name: String,
    pub title: String,
    /// Whether it is cut out. Otherwise it is a comment, and its text stays in the core.
    pub is_live: bool,
    pub anchor: Anchor,
    pub summary: String,
    pub tokens: usize,
    pub subsections: Vec<Subsection>,
    pub keywords: Vec<String>,
    pub tools: Vec<String>,
    pub prohibitions: Vec<Prohibition>,
}

pub struct Subsection {
    pub title: String,
    pub tokens: usize,
}
