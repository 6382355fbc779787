//! Fills a catalogue. The compiler and `extend` both go through this.

use std::borrow::Cow;

use super::contents::{Budget, Catalog, IndexSettings, Slot};
use super::id::{SlotId, UnitId, VariableId};
use super::index;
use super::lookup::ToolLookup;
use super::passage::{Passage, Run, Shape};
use super::tool::LOAD_GUIDE;
use super::unit::{Kind, Origin, Section, Unit};
use super::variable::{Placeholders, Places, Variable, places_in};
use crate::text::count::tokenizer::Tokenizer;
use crate::text::digest::digest;

/// In the order of the constants of [`UnitId`].
const BUILT_IN: [(&str, Kind, Section, &str); 13] = [
    ("core", Kind::Core, Section::Core, ""),
    ("tail", Kind::Tail, Section::Tail, ""),
    ("index", Kind::Index, Section::Index, ""),
    ("index", Kind::Index, Section::Index, ""),
    ("loading", Kind::Frame, Section::Index, ""),
    ("notice", Kind::Frame, Section::Index, ""),
    ("open", Kind::Frame, Section::Open, ""),
    ("close", Kind::Frame, Section::Close, ""),
    (
        "ended",
        Kind::Frame,
        Section::Ended,
        "These modes are now off, and their rules above no longer apply:",
    ),
    (
        "mentions",
        Kind::Frame,
        Section::Mentions,
        "These are not loaded, and may help:",
    ),
    (
        "new_tools",
        Kind::Frame,
        Section::NewTools,
        "You can now call these tools:",
    ),
    (
        "schemas",
        Kind::Frame,
        Section::Schemas,
        "You can now call these tools, whose schemas follow:",
    ),
    (LOAD_GUIDE, Kind::Tool, Section::Schemas, ""),
];

pub struct Builder {
    pub catalog: Catalog,
    placeholders: Placeholders,
}

impl From<Catalog> for Builder {
    fn from(catalog: Catalog) -> Self {
        let placeholders = catalog
            .variables
            .iter()
            .map(|variable| &*variable.placeholder);
        Self {
            placeholders: Placeholders::new(placeholders),
            catalog,
        }
    }
}

impl Builder {
    pub fn new(
        budget: Budget,
        tokenizer: Tokenizer,
        index: IndexSettings,
        variables: Vec<Variable>,
    ) -> Self {
        let unit =
            |(name, kind, section, text)| Unit::new(name, kind, section, Passage::plain(text));
        let mut builder = Self::from(Catalog {
            units: BUILT_IN.into_iter().map(unit).collect(),
            by_name: Cow::default(),
            always: Cow::default(),
            fixed_tools: Cow::default(),
            tools_by_name: Cow::default(),
            toolsets: Cow::default(),
            lookup: ToolLookup::default(),
            variables: variables.into(),
            slots: Cow::default(),
            index,
            budget,
            tokenizer,
            template: None,
        });
        for is_untrusted in [false, true] {
            builder.add_slot("notes", "").is_untrusted = is_untrusted;
        }
        builder
    }

    pub fn unit(&mut self, id: UnitId) -> &mut Unit {
        &mut self.catalog.units.to_mut()[id.index()]
    }

    pub(super) fn add(&mut self, unit: Unit) -> UnitId {
        self.catalog.units.to_mut().push(unit);
        UnitId::new(self.catalog.units.len() - 1)
    }

    /// The author's text, whose placeholders are filled on each request.
    fn authored(&mut self, text: &str) -> Passage {
        self.passage(text.to_owned(), &self.placeholders.find(text))
    }

    fn passage(&mut self, text: String, places: &Places) -> Passage {
        let mut passage = Passage::plain(text);
        let (text, mut runs, mut start) = (&passage.text, Vec::new(), 0);
        let literal =
            |text: &str| (!text.is_empty()).then(|| Run::Text(text.to_owned().into(), None));
        for (place, id) in places.iter().cloned() {
            runs.extend(literal(&text[start..place.start]));
            runs.push(Run::Variable(id));
            self.catalog.variables.to_mut()[id.index()].uses += 1;
            start = place.end;
        }
        if !runs.is_empty() {
            runs.extend(literal(&text[start..]));
            passage.runs = runs.into();
            passage.shape = Shape::of(&passage.filled(&self.catalog.variables, &[]));
        }
        passage
    }

    /// Gives a unit this text of the author's. If it has it already, its count stays.
    pub fn set_text(&mut self, id: UnitId, text: &str) {
        if self.catalog[id].text.text != text {
            let passage = self.authored(text);
            let unit = self.unit(id);
            (unit.text, unit.digest) = (passage, digest(text));
        }
    }

    /// Gives a unit the text that a template has printed for it. Only these placeholders are filled.
    pub fn set_rendered(&mut self, id: UnitId, text: String, places: &Places) {
        self.clear(id);
        let (is_guide, mut places) = (self.catalog[id].kind.is_guide(), places.clone());
        if is_guide {
            self.add_escapes(&text, &mut places);
        }
        let text = self.passage(text, &places);
        let unit = self.unit(id);
        if is_guide && !unit.is_refused() {
            (unit.is_excluded, unit.is_absent) = (text.is_empty(), text.is_empty());
        }
        (unit.digest, unit.text) = (digest(&*text.text), text);
    }

    /// A value must not close the delimiter of late text, and yet a request has the engine's own bytes.
    fn add_escapes(&mut self, text: &str, places: &mut Places) {
        let Cow::Owned(escaped) = self.catalog.escape(text) else {
            return;
        };
        let id = self.catalog.escape_variable().unwrap_or_else(|| {
            let (name, placeholder) = (Variable::ESCAPE.into(), Variable::ESCAPE.into());
            let variables = self.catalog.variables.to_mut();
            variables.push(Variable {
                name,
                placeholder,
                default: Some("".into()),
                uses: 0,
            });
            VariableId::new(variables.len() - 1)
        });
        let mut at = 0;
        for byte in escaped.bytes() {
            match text.as_bytes().get(at) == Some(&byte) {
                true => at += 1,
                false => places.push((at..at, id)),
            }
        }
        places.sort_by_key(|place| (place.0.start, place.0.end));
        places.dedup_by(|next, last| next.0.start < last.0.end);
    }

    fn clear(&mut self, id: UnitId) {
        for run in std::mem::replace(&mut self.unit(id).text, Passage::empty())
            .runs
            .iter()
        {
            if let Run::Variable(variable) = run {
                self.catalog.variables.to_mut()[variable.index()].uses -= 1;
            }
        }
    }

    /// Text that is not the author's has no variables, and cannot close the delimiter.
    /// The delimiter must be set first.
    pub fn add_guide(
        &mut self,
        name: &str,
        summary: &str,
        text: &str,
        origin: Origin,
        is_manual: bool,
    ) -> UnitId {
        let summary = index::one_line(summary);
        let escaped = |text: &str| self.catalog.escape(text).into_owned();
        let (text, label) = match origin.is_authors() {
            true => (self.authored(text), index::entry(name, "")),
            false => (
                Passage::plain(escaped(text)),
                escaped(&index::entry(name, &summary)),
            ),
        };
        let kind = if is_manual {
            Kind::ManualGuide
        } else {
            Kind::Guide
        };
        self.add(Unit {
            origin,
            summary: summary.into(),
            label: Passage::plain(label),
            ..Unit::new(name.to_owned(), kind, Section::Guides, text)
        })
    }

    /// `folder` is where the skill's other files are, if it has any.
    pub fn add_skill(
        &mut self,
        name: &str,
        description: &str,
        body: &str,
        folder: Option<&str>,
        is_manual: bool,
    ) -> UnitId {
        let files = folder
            .map(|folder| format!("\n\nThe other files of the skill {name} are in {folder}"))
            .unwrap_or_default();
        // A skill that is only front matter says all that it has to say there.
        let body = if body.is_empty() { description } else { body };
        let text = format!("{body}{files}");
        self.add_guide(name, description, &text, Origin::Skill, is_manual)
    }

    pub fn add_module(&mut self, name: &str, text: &str, kind: Kind, is_always: bool) -> UnitId {
        let section = if is_always {
            Section::Modules
        } else {
            Section::IntentModules
        };
        let text = self.authored(text);
        let id = self.add(Unit {
            label: Passage::plain(index::entry(name, "")),
            ..Unit::new(name.to_owned(), kind, section, text)
        });
        self.catalog.always.to_mut().extend(is_always.then_some(id));
        id
    }

    /// A slot whose items are never dropped, for the caller to adjust.
    pub fn add_slot(&mut self, name: &str, title: &str) -> &mut Slot {
        let title = self.authored(title);
        let title = self.add(Unit::new(
            name.to_owned(),
            Kind::Slot,
            Section::Slots,
            title,
        ));
        let id = SlotId::new(self.catalog.slots.len());
        let slots = self.catalog.slots.to_mut();
        slots.push(Slot {
            title,
            drop: None,
            max_chars: None,
            trim: None,
            is_untrusted: false,
        });
        &mut slots[id.index()]
    }

    /// Adds the prompt file for full mode, given the unit that has each line. It is cut where the
    /// owner changes, so that a guide can be left out, and blank lines go with the text above them.
    pub fn add_source(&mut self, source: &str, owners: impl Iterator<Item = UnitId>) {
        let (mut starts, mut offset) = (Vec::<(usize, UnitId)>::new(), 0);
        for (line, owner) in source.split_inclusive('\n').zip(owners) {
            if !line.trim().is_empty() && starts.last().is_none_or(|last| last.1 != owner) {
                starts.push((if starts.is_empty() { 0 } else { offset }, owner));
            }
            offset += line.len();
        }
        if starts.is_empty() {
            starts.push((0, UnitId::CORE));
        }
        self.set_source(source, &starts, &self.placeholders.find(source));
    }

    /// Replaces the stretches of the source, given where each starts and who owns it.
    pub fn set_source(&mut self, source: &str, starts: &[(usize, UnitId)], places: &Places) {
        // Ids must stay, so earlier stretches are used again, or left empty.
        let earlier = self
            .catalog
            .all()
            .filter(|(_, unit)| unit.kind == Kind::Source);
        let mut earlier = earlier.map(|(id, _)| id).collect::<Vec<_>>().into_iter();
        for &id in earlier.as_slice() {
            self.clear(id);
            self.unit(id).owner = None;
        }
        let ends = starts
            .iter()
            .skip(1)
            .map(|start| start.0)
            .chain([source.len()]);
        for (&(start, owner), end) in starts.iter().zip(ends) {
            let mut text = self.passage(
                source[start..end].to_owned(),
                &places_in(places, start..end, 0),
            );
            // As runs, generated code can share the lines with their owner.
            let written = std::mem::take(&mut text.text);
            let mut runs = text.runs.into_owned();
            runs.extend(
                (runs.is_empty() && !written.is_empty()).then_some(Run::Text(written, None)),
            );
            if let Some(Run::Text(last, _)) = runs.last_mut() {
                let length = last.trim_end_matches('\n').len();
                let breaks = last.to_mut().split_off(length);
                runs.push(Run::Text(breaks.into(), None));
            }
            text.runs = runs.into();
            let unit = Unit {
                owner: Some(owner),
                ..Unit::new("source", Kind::Source, Section::Core, text)
            };
            match earlier.next() {
                Some(id) => *self.unit(id) = unit,
                None => _ = self.add(unit),
            }
        }
    }
}
