//! Which project each transcript on the machine belongs to.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::files::{children, transcripts};
use crate::project::main_tree;
use crate::{Homes, project_root};

/// A transcript names its folder in its first records, of which one can be a long prompt.
const HEAD_BYTES: u64 = 1 << 20;

/// Transcripts by their project's main working tree.
pub(crate) struct Sessions(BTreeMap<PathBuf, Vec<PathBuf>>);

impl Sessions {
    pub fn list(homes: &Homes) -> Self {
        let folders =
            [homes.claude.join("projects"), homes.codex.join("sessions"), homes.user.join(".pi/agent/sessions")];
        let files: Vec<_> = folders.iter().flat_map(|folder| transcripts(folder)).collect();
        let placed: Vec<_> = files.into_par_iter().filter_map(|file| Some((working_folder(&file)?, file))).collect();
        let (mut roots, mut sessions) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (folder, file) in placed {
            let root = roots.entry(folder).or_insert_with_key(|folder| {
                main_tree(&project_root(&folder.canonicalize().unwrap_or_else(|_| folder.clone())))
            });
            sessions.entry(root.clone()).or_default().push(file);
        }
        Self(sessions)
    }

    pub fn projects(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn of(&self, project: &Path, homes: &Homes) -> Vec<PathBuf> {
        let mut files = self.0.get(&main_tree(project)).cloned().unwrap_or_default();
        files.extend(gemini_chats(project, homes));
        files.extend(Some(project.join(".aider.chat.history.md")).filter(|file| file.is_file()));
        files
    }
}

/// The folder that the agent worked in, as the transcript's first records give it.
pub(crate) fn working_folder(transcript: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Record {
        cwd: Option<PathBuf>,
        payload: Option<Box<Record>>,
    }

    let file = File::open(Some(transcript).filter(|path| path.is_file())?).ok()?;
    let lines = BufReader::new(file.take(HEAD_BYTES)).split(b'\n').map_while(Result::ok);
    let mut records = lines.filter_map(|line| serde_json::from_slice::<Record>(&line).ok());
    records.find_map(|record| record.cwd.or_else(|| record.payload?.cwd)).filter(|folder| folder.is_absolute())
}

/// Gemini CLI names a project's folder by the hash of its path, or notes the path in it.
fn gemini_chats(project: &Path, homes: &Homes) -> impl Iterator<Item = PathBuf> {
    let digest = Sha256::digest(project.as_os_str().as_encoded_bytes());
    let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let names_project = move |folder: &Path| {
        fs::read_to_string(folder.join(".project_root")).is_ok_and(|root| Path::new(root.trim()) == project)
    };
    let own = children(&homes.user.join(".gemini/tmp"))
        .filter(move |folder| folder.ends_with(&hash) || names_project(folder));
    own.flat_map(|folder| children(&folder.join("chats"))).filter(|chat| chat.is_file())
}
