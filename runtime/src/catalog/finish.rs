//! Derives what depends on the whole of a catalogue.

use std::borrow::Cow;
use std::collections::HashSet;

use super::builder::Builder;
use super::contents::Catalog;
use super::id::{SlotId, UnitId};
use super::index;
use super::passage::Passage;
use super::tool::LOAD_GUIDE;
use super::unit::{Kind, Unit};
use crate::read::tools::Definition;

impl Builder {
    pub fn finish(mut self) -> Catalog {
        self.unhide_entries();
        self.link_tools();
        self.set_text(UnitId::INDEX, &index::guides(&self.catalog));
        self.unit(UnitId::SKILL_INDEX).text = Passage::plain(
            self.catalog
                .escape(&index::skills(&self.catalog))
                .into_owned(),
        );
        let (description, parameters) = index::load_guide(&self.catalog).unwrap_or_default();
        let load_guide = Definition {
            name: LOAD_GUIDE.into(),
            description: description.into(),
            parameters,
            ..Definition::default()
        };
        *self.unit(UnitId::LOAD_GUIDE) = self.tool(LOAD_GUIDE, load_guide, None);
        self.catalog.by_name = self.sorted(|unit| unit.kind.is_guide() || unit.kind.is_module());
        self.catalog.tools_by_name =
            self.sorted(|unit| unit.kind == Kind::Tool && !unit.text.is_empty());
        self.tell_names_apart();
        self.catalog
    }

    /// An absent guide's `tools` must not hide the shorter entries of other guides.
    fn unhide_entries(&mut self) {
        let Catalog {
            template,
            lookup,
            units,
            ..
        } = &mut self.catalog;
        if template.is_some() && !lookup.entries.is_empty() {
            for entry in lookup.entries.to_mut() {
                let guide = &units[entry.guide.index()];
                entry.hides = guide.kind == Kind::Guide && !guide.is_absent && entry.args.is_none();
            }
        }
    }

    /// A tool on demand requires the guides that list it. A tool goes with an excluded guide.
    fn link_tools(&mut self) {
        for id in (0..self.catalog.units.len()).map(UnitId::new) {
            let (catalog, tool) = (&self.catalog, &self.catalog[id]);
            if tool.kind != Kind::Tool || id == UnitId::LOAD_GUIDE {
                continue;
            }
            let (mut guides, mut is_excluded) = (tool.requires.to_vec(), tool.is_excluded);
            if !(catalog.lookup.entries.is_empty() && catalog.lookup.globs.is_empty()) {
                for name in [Cow::Borrowed(&*tool.name), catalog.qualified_name(id)] {
                    catalog.lookup.for_each_entry(&name, |entry| {
                        if entry.args.is_none() && catalog[entry.guide].kind == Kind::Guide {
                            let guide = entry.guide;
                            guides.extend(
                                std::iter::once(guide)
                                    .chain(catalog[guide].requires.iter().copied()),
                            );
                        }
                    });
                }
            }
            guides.sort_unstable();
            guides.dedup();
            is_excluded |= guides.iter().any(|&guide| catalog[guide].is_refused());
            let tool = self.unit(id);
            tool.is_excluded = is_excluded;
            if tool.is_on_demand() {
                tool.requires = guides.into();
            }
        }
    }

    fn sorted(&self, is_wanted: fn(&Unit) -> bool) -> Cow<'static, [UnitId]> {
        let units = self.catalog.all().filter(|(_, unit)| is_wanted(unit));
        let mut ids: Vec<UnitId> = units.map(|(id, _)| id).collect();
        ids.sort_by_key(|&id| &self.catalog[id].name);
        ids.into()
    }

    /// Puts the name of a built-in part in parentheses if one of the author's parts has it too.
    fn tell_names_apart(&mut self) {
        let catalog = &self.catalog;
        let slots: HashSet<&str> = catalog.named_slots().map(|slot| slot.1).collect();
        let notes = catalog.slots[..SlotId::BUILT_IN]
            .iter()
            .map(|slot| slot.title);
        let source = catalog
            .all()
            .filter(|(_, unit)| unit.kind == Kind::Source)
            .map(|(id, _)| id);
        let built_in = (0..UnitId::LOAD_GUIDE.0)
            .map(UnitId)
            .chain(notes)
            .chain(source);
        let is_taken = |name: &str| catalog.named(name).is_some() || slots.contains(name);
        for id in built_in
            .filter(|&id| is_taken(&catalog[id].name))
            .collect::<Vec<_>>()
        {
            let unit = self.unit(id);
            unit.name = format!("({})", unit.name).into();
        }
    }
}
