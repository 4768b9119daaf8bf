//! `restore.jsonl`: the splices that lead from the output back to the input, byte for byte.
//!
//! The change log has each note's text. This has what stood around it: list markers, other fields, emptied headings.

use std::borrow::Cow;
use std::io::{self, Write};

use dream_store::{Content, Encoding, Fate, Splice};
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::draft::Draft;

/// Opens the splices of one file.
#[derive(Serialize, Deserialize)]
struct Header {
    file: String,
    fate: FileFate,
    encoding: FileEncoding,
    mode: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum FileFate {
    Changed,
    Created,
    Deleted,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum FileEncoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16le")]
    Utf16Le,
    #[serde(rename = "utf-16be")]
    Utf16Be,
}

/// The bytes kept since the last splice, the change's position in the log, the text put in, and the text taken out.
/// That is the first part alone, or both parts with the text of the change's entry between them.
type Line<'a> = (usize, u32, Cow<'a, str>, Cow<'a, str>, Option<Cow<'a, str>>);

pub(super) fn write(out: &mut (impl Write + Send), draft: &Draft<'_>) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    for file in &draft.patch.files {
        let document = draft.input.get(&file.path);
        let header = Header {
            file: file.path.clone(),
            fate: match file.fate {
                Fate::Changed => FileFate::Changed,
                Fate::Created => FileFate::Created,
                Fate::Deleted => FileFate::Deleted,
            },
            encoding: match document.map(|document| &document.content) {
                Some(Content::Text { encoding: Encoding::Utf16Le, .. }) => FileEncoding::Utf16Le,
                Some(Content::Text { encoding: Encoding::Utf16Be, .. }) => FileEncoding::Utf16Be,
                _ => FileEncoding::Utf8,
            },
            mode: document.and_then(|document| document.mode),
        };
        writeln!(out, "{}", serde_json::to_string(&header)?)?;

        let text = document.and_then(|document| document.text()).unwrap_or_default();
        disk::write_lines(&mut out, &file.splices, |index, splice: &Splice, buffer| {
            let kept = splice.range.start - index.checked_sub(1).map_or(0, |last| file.splices[last].range.end);
            let (head, tail) = around(&text[splice.range.clone()], &draft.changes[splice.edit as usize].entry.text);
            let line: Line<'_> = (kept, splice.edit, splice.insert.as_str().into(), head.into(), tail.map(Into::into));
            serde_json::to_writer(buffer, &line)
        })?;
    }
    out.flush()
}

/// What stands before and after `note` in `removed`, or all of `removed` if the note is not in it.
fn around<'a>(removed: &'a str, note: &str) -> (&'a str, Option<&'a str>) {
    // Most notes are borrowed from their document, so that their address tells where they are.
    let by_address = note.as_ptr().addr().checked_sub(removed.as_ptr().addr());
    let start = by_address.filter(|start| start + note.len() <= removed.len()).or_else(|| removed.find(note));
    start.map_or((removed, None), |start| (&removed[..start], Some(&removed[start + note.len()..])))
}
