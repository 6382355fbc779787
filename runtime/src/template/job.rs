//! What an engine is asked to render.

use std::any::Any;

use super::markers::Key;
use crate::catalog::template::{Marker, Template, TemplateFile};
use crate::error::Error;
use crate::limits;

pub struct Job<'a> {
    pub template: &'a Template,
    /// The engine as the host has set it up.
    pub engine: Option<&'a (dyn Any + Send + Sync)>,
    pub key: Key,
    /// Whether to write the markers that the template may notice.
    pub marks_captured: bool,
    /// In a preview, the host's filters and helpers that had to be made up. Otherwise they are errors.
    pub stand_ins: Option<Vec<String>>,
}

impl Job<'_> {
    pub fn markers<'f>(
        &self,
        file: &'f TemplateFile,
    ) -> impl Iterator<Item = &'f Marker> + use<'f> {
        let marks_captured = self.marks_captured;
        (file.markers.iter()).filter(move |marker| marks_captured || !marker.is_captured)
    }

    /// A fault in the file that the engine knows by this name, or else in the source.
    pub fn fault(&self, name: Option<&str>, line: Option<usize>, message: String) -> Error {
        let files = &self.template.files;
        let file = files.iter().find(|file| Some(&*file.name) == name);
        let file = file.unwrap_or(&files[0]).path.to_string();
        Error::Template {
            file,
            line,
            message,
        }
    }

    /// Whether to make up the filter or the helper of this name, and try again.
    pub fn wants_stand_in(&mut self, name: &str) -> bool {
        let names = self.stand_ins.as_mut();
        let names = names.filter(|names| names.iter().all(|other| other != name));
        names.map(|names| names.push(name.to_owned())).is_some()
    }
}

pub fn over_steps() -> String {
    let limit = limits::TEMPLATE_STEPS;
    format!("rendering takes more than the limit of {limit} steps")
}

pub fn over_bytes() -> String {
    let limit = limits::HOST_TEXT_BYTES >> 20;
    format!("the rendered text is over the limit of {limit} MiB")
}
