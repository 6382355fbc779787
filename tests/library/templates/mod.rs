//! Prompts that are Jinja or Handlebars templates.

mod branches;
mod cuts;
mod faults;
mod includes;
mod support;
mod values;
