//! GOAL's comments, which are those of C++.

/// Copies a line without its comments to `code`, with space around its punctuation.
pub fn strip_comments(mut text: &str, in_comment: &mut bool, code: &mut String) {
    code.clear();
    while let Some(next) = text.chars().next() {
        let mut length = next.len_utf8();
        match (*in_comment, next) {
            (false, '/') if text.starts_with("//") => return,
            (false, '/') if text.starts_with("/*") => (*in_comment, length) = (true, 2),
            (true, '*') if text.starts_with("*/") => {
                (*in_comment, length) = (false, 2);
                code.push(' ');
            }
            (true, _) => {}
            (false, ':' | '{' | '}') => code.extend([' ', next, ' ']),
            (false, _) => code.push(next),
        }
        text = &text[length..];
    }
}
