//! Puts what a check asks to a prompt.

use promptfold::request::System;
use promptfold::{ByName, Error, Gate, Prompt, Rendered, Request};

use crate::file::Text;
use crate::ir::{self, Check, Step};

/// What a check asks, apart from what it expects, so that another prompt can be asked the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CheckRequest {
    /// One system prompt.
    Single(Step),
    /// A conversation.
    Turns(Vec<Step>),
}

/// What a check gives a prompt beside its steps.
#[derive(Default)]
pub(super) struct Setup<'a> {
    pub vars: &'a [(String, String)],
    pub with: &'a [Text],
    /// By turn.
    pub turns_with: Vec<&'a [Text]>,
}

impl CheckRequest {
    pub(crate) fn of(check: &Check) -> Self {
        match &check.request {
            ir::Request::Single(step) => Self::Single(step.clone()),
            ir::Request::Turns(turns) => {
                Self::Turns(turns.iter().map(|turn| turn.step.clone()).collect())
            }
        }
    }

    /// Its one step, or its turns.
    pub fn steps(&self) -> &[Step] {
        match self {
            Self::Single(step) => std::slice::from_ref(step),
            Self::Turns(steps) => steps,
        }
    }

    /// The system prompt, then what each turn adds. Unset variables stay as written.
    ///
    /// # Errors
    ///
    /// If the prompt refuses a step.
    pub fn play<'t>(&self, prompt: &Prompt<'t>) -> Result<Vec<Rendered<'t>>, Error> {
        self.play_with(prompt, &Setup::default())
    }

    pub(super) fn play_with<'t>(
        &self,
        prompt: &Prompt<'t>,
        setup: &Setup,
    ) -> Result<Vec<Rendered<'t>>, Error> {
        let steps = match self {
            Self::Single(step) => {
                let request = setup.prepare(prompt.request());
                let request = match step {
                    Step::Query(query) => request.query(query),
                    Step::Tool(name, args) => request.tool_call(name, args),
                    Step::Load(_) | Step::Index => request,
                };
                return Ok(vec![request.render()?]);
            }
            Self::Turns(steps) => steps,
        };
        let mut chat = setup.prepare(prompt.conversation()).start()?;
        let mut sent = vec![chat.system().clone()];
        for (number, step) in steps.iter().enumerate() {
            let with = setup.turns_with.get(number).copied().unwrap_or_default();
            sent.push(match step {
                Step::Query(query) => chat.turn_with(add(prompt.turn().query(query), with))?,
                Step::Load(guide) => chat.load(guide).rules,
                Step::Tool(name, args) => match chat
                    .before_tools([(&**name, if args.is_empty() { "{}" } else { args })])
                {
                    Gate::Hold(held) => held.rules,
                    Gate::Run => prompt.buffer(),
                },
                Step::Index => prompt.buffer(),
            });
            chat.commit();
        }
        Ok(sent)
    }
}

impl<'r> Setup<'r> {
    fn prepare<'t, M: System>(
        &self,
        request: Request<'t, 'r, ByName, M>,
    ) -> Request<'t, 'r, ByName, M> {
        let vars = self.vars.iter();
        vars.fold(
            add(request.preview(), self.with),
            |request, (name, value)| request.var(name, value),
        )
    }
}

fn add<'t, 'r, M>(
    request: Request<'t, 'r, ByName, M>,
    names: &[Text],
) -> Request<'t, 'r, ByName, M> {
    names
        .iter()
        .fold(request, |request, name| request.with(name.as_str()))
}
