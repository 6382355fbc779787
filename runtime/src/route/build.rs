//! Makes a router, at build time and at run time alike.

use super::class::{ClassId, Description, Example};
use super::encoder::{Encoder, EncoderError};
use super::groups::group;
use super::policy::Policy;
use super::router::Router;
use super::rules::{RuleKind, Rules};
use super::scorer::build::Evidence;
use super::scorer::meaning::Calibrated;
use super::scorer::model::Scorer;
use super::scorer::vectors::{VECTORS, Vectors};

impl Router {
    /// A router over these classes. Without `vectors` it matches only words.
    pub fn new(
        classes: &[Description],
        rules: Rules,
        mut examples: Vec<Example>,
        recall: f32,
        vectors: Option<&'static Vectors>,
    ) -> Self {
        examples.sort_unstable();
        let mut router = Self {
            rules,
            scorer: Scorer {
                vectors,
                ..Scorer::default()
            },
            roles: Vec::new().into(),
            groups: Vec::new().into(),
            examples: examples.into(),
            policy: Policy::FITTED.with_recall(recall),
        };
        router.add_classes(classes).expect("only an encoder fails");
        router
    }

    /// A router over this one's classes and more. `classes` has them all, this one's first.
    pub fn extended(
        mut self,
        classes: &[Description],
        encoder: Option<Box<dyn Encoder>>,
    ) -> Result<Self, EncoderError> {
        let adds_classes = classes.len() > self.roles.len();
        // All classes must be scored in the same way, so a change of it starts the model afresh.
        if encoder.is_some() || adds_classes && self.scorer.vectors.is_none() {
            self.scorer = Scorer {
                vectors: Some(&VECTORS),
                encoder: encoder.map(Calibrated::new).transpose()?,
                ..Scorer::default()
            };
            (self.roles, self.groups) = Default::default();
        } else if !adds_classes {
            return Ok(self);
        }
        self.add_classes(classes)?;
        Ok(self)
    }

    fn add_classes(&mut self, classes: &[Description]) -> Result<(), EncoderError> {
        let keywords = self
            .rules
            .rules
            .iter()
            .filter(|rule| rule.kind == RuleKind::Keyword);
        let mut keywords: Vec<_> = keywords.map(|rule| (rule.class, &*rule.text)).collect();
        keywords.sort_unstable();
        let evidence = Evidence {
            keywords: &keywords,
            examples: &self.examples,
        };
        self.scorer.add_classes(classes, evidence)?;

        let roles = classes.iter().map(|class| class.role);
        let added = (0..).map(ClassId).zip(roles.clone()).skip(self.roles.len());
        self.groups.to_mut().extend(group(added, &self.scorer));
        self.roles = roles.collect();
        Ok(())
    }
}
