//! The API's rules for the path of a memory.

const MAX_BYTES: usize = 1024;
const MAX_SEGMENTS: usize = 20;

/// Checks a memory's path. The error is the rule that it breaks, to follow the word "path".
pub fn check_path(path: &str) -> Result<(), &'static str> {
    let Some(segments) = path.strip_prefix('/').map(|rest| rest.split('/')) else { return Err("must start with /") };
    if path.len() > MAX_BYTES {
        Err("must have at most 1,024 bytes")
    } else if segments.clone().count() > MAX_SEGMENTS {
        Err("must have at most 20 segments")
    } else if segments.clone().any(|segment| matches!(segment, "" | "." | "..")) {
        Err("must have no segment that is empty, . or ..")
    } else if path.contains(|character: char| character.is_control() || is_invisible(character)) {
        Err("must have no control or format characters")
    } else if !unicode_normalization::is_nfc(path) {
        Err("must be in Unicode form NFC")
    } else {
        Ok(())
    }
}

/// Unicode's categories Cf, Zl and Zp.
fn is_invisible(character: char) -> bool {
    matches!(
        u32::from(character),
        0xAD | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890..=0x891 | 0x8E2 | 0x180E | 0x200B..=0x200F
            | 0x2028..=0x202E | 0x2060..=0x2064 | 0x2066..=0x206F | 0xFEFF | 0xFFF9..=0xFFFB | 0x110BD | 0x110CD
            | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0001 | 0xE0020..=0xE007F
    )
}
