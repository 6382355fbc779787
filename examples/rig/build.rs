//! Cuts the prompt into a core and guides, and fails the build if one of its checks does.

fn main() {
    promptfold_build::compile("prompts/home.toml");
}
