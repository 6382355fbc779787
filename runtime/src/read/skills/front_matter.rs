//! Where a file's front matter ends.

/// How many lines front matter takes at the top of a text, with any blank ones above it; 0 if there
/// is none. It is YAML from `---` to `---` or `...`, or TOML between `+++` lines.
pub fn front_matter_lines(text: &str) -> usize {
    let lines = text.lines().map(str::trim_end).enumerate();
    let mut lines = lines.filter(|(_, line)| !line.is_empty());
    let ends: &[&str] = match lines.next() {
        Some((_, "---")) => &["---", "..."],
        Some((_, "+++")) => &["+++"],
        _ => return 0,
    };
    let Some((end, _)) = lines.clone().find(|(_, line)| ends.contains(line)) else {
        return 0;
    };
    let mut inner = lines
        .take_while(|&(number, _)| number < end)
        .map(|(_, line)| line.trim_start())
        .peekable();
    // Between two rules of Markdown, the first line that is no heading is prose, not a key.
    let has_key = |line: &str| {
        let key = line.split_once([':', '=']).map(|pair| pair.0.trim_end());
        line.starts_with('[') || key.is_some_and(|key| !key.contains(' '))
    };
    let is_front_matter = inner.peek().is_none()
        || inner
            .find(|line| !line.starts_with('#'))
            .is_some_and(has_key);
    if is_front_matter { end + 1 } else { 0 }
}
