//! Configs that build on others.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use flitwise::ConfigError;
use flitwise::config::{OneOrMany, suggest};
use serde_json::Value;

use super::document::Document;
use crate::text::{self, quoted};

pub const KEY: &str = "include";

const MAX_DEPTH: usize = 32;
const MAX_INCLUDES: usize = 1000;
const MAX_TOTAL_MIB: u64 = 16;

/// The folder of the bundled examples.
pub static EXAMPLES: OnceLock<PathBuf> = OnceLock::new();

/// The names in the value of an `include` key.
pub fn names(value: Option<Value>) -> Result<Vec<String>, ConfigError> {
    let names: Option<OneOrMany<String>> = serde_json::from_value(value.unwrap_or_default())
        .map_err(|_| {
            let fix = "write a file's path or an example's name in quotes, or a list of them";
            ConfigError::new(KEY, "this does not name a config", fix)
        })?;
    Ok(names.map_or_else(Vec::new, |names| names.0))
}

/// `root` and all that it includes, each after what it includes itself.
///
/// A file counts only where it is first included, so two files that change one base both keep
/// their changes.
pub fn expand(root: Document) -> Result<Vec<Document>, ConfigError> {
    let mut walk = Walk::default();
    let identity = root.path.as_deref().map(identity).unwrap_or_default();
    walk.visit(root, identity)?;
    Ok(walk.documents)
}

#[derive(Default)]
struct Walk {
    documents: Vec<Document>,
    /// The identity and label of each file from the root to the one being read.
    chain: Vec<(PathBuf, String)>,
    seen: HashSet<PathBuf>,
    includes: usize,
    bytes: u64,
}

impl Walk {
    fn visit(&mut self, document: Document, identity: PathBuf) -> Result<(), ConfigError> {
        self.chain.push((identity, document.label.clone()));
        for name in &document.includes {
            self.include(name, document.folder()).map_err(|e| e.in_file(&document.label))?;
        }
        self.chain.pop();
        self.documents.push(document);
        Ok(())
    }

    fn include(&mut self, name: &str, folder: &Path) -> Result<(), ConfigError> {
        let (path, label) = locate(name, folder)?;
        let identity = identity(&path);
        if let Some(start) = self.chain.iter().position(|(other, _)| *other == identity) {
            let cycle: Vec<_> = self.chain[start..].iter().map(|(_, label)| &**label).collect();
            let problem = format!("the includes form a cycle: {} -> {label}", cycle.join(" -> "));
            return Err(ConfigError::new(KEY, problem, "remove one of them"));
        }
        let is_new = self.seen.insert(identity.clone());
        self.includes += 1;
        if is_new {
            self.bytes += fs::metadata(&path).map_or(0, |file| file.len());
        }
        self.check_limits()?;
        if is_new {
            let document = Document::read(&path, &label, &mut Vec::new());
            self.visit(document.map_err(|error| error.in_file(label))?, identity)?;
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), ConfigError> {
        let problem = if self.chain.len() > MAX_DEPTH {
            format!("includes are nested more than {MAX_DEPTH} deep")
        } else if self.includes > MAX_INCLUDES {
            format!("there are more than {MAX_INCLUDES} includes in all")
        } else if self.bytes > MAX_TOTAL_MIB << 20 {
            format!("the included files hold more than {MAX_TOTAL_MIB} MiB in all")
        } else {
            return Ok(());
        };
        Err(ConfigError::new(KEY, problem, "include fewer files"))
    }
}

/// The same for every path to a file, through links too.
fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The file or else the example of this name, and what errors call it.
fn locate(name: &str, folder: &Path) -> Result<(PathBuf, String), ConfigError> {
    let path = folder.join(name);
    let label = path.display().to_string();
    if path.is_file() {
        return Ok((path, label));
    }
    let examples = examples();
    if let Some((_, path)) = examples.iter().find(|(example, _)| example == name) {
        return Ok((path.clone(), name.into()));
    }
    Err(if name.contains(['.', '/', '\\']) {
        let fix = "give the path of a config, relative to the file that includes it";
        ConfigError::new(KEY, format!("there is no file {label}"), fix)
    } else {
        let known = examples.iter().map(|(example, _)| example);
        let fix = format!("{}; or give a file's path", suggest(name, known));
        ConfigError::new(KEY, format!("there is no file or example {}", quoted(name)), fix)
    })
}

fn examples() -> Vec<(String, PathBuf)> {
    let entries = EXAMPLES.get().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
    let paths = entries.flatten().map(|entry| entry.path());
    let mut examples: Vec<_> = paths
        .filter(|path| text::extension(path) == "toml")
        .filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
        .collect();
    examples.sort();
    examples
}
