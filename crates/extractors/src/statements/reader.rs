//! One message of a person, read into the statements worth keeping.

use dream_secrets::MASK;

use super::corrections;
use super::cues::Cues;
use super::own_words::own_sentences;
use super::preferences::Wish;
use crate::phrases::{Class, Passage, Role, Shape, Stretch};

/// Content words that make a remark about one's life worth keeping though it has no name, number or date.
const TERMS_OF_A_PLAIN_REMARK: usize = 4;

/// Where a message stands in its session.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    /// Whether the chat is about the person's life, and no project.
    pub is_personal: bool,
    /// Whether it is the session's first prompt.
    pub is_opening: bool,
    /// What the agent said last.
    pub reply: Option<&'a str>,
}

pub(super) struct Statement {
    pub kind: Kind,
    /// A clean sentence in the person's words, or what they want forgotten.
    pub text: String,
    /// The sentences that it came from.
    pub quote: String,
    pub corrects: bool,
}

pub(super) enum Kind {
    Fact,
    /// A fact put together from the agent's words and the person's "no, it's X".
    Amendment,
    Event,
    Preference(Wish),
    Forget,
}

/// What a clause is, judged alone.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Rule,
    Request,
    Fact,
    Life,
    Event,
}

/// A clause without its lead-ins.
#[derive(Clone, Copy)]
struct Clause<'a> {
    words: Stretch<'a>,
    cues: Cues,
    /// Whether it was put as "could you…" or "please…".
    is_polite: bool,
    is_question: bool,
    /// Whether it is the first thing asked in its session, which is the task.
    is_task: bool,
}

pub(super) fn read(message: &str, setting: Setting<'_>) -> Vec<Statement> {
    let sentences = own_sentences(message);
    let passages: Vec<_> = sentences.iter().map(|sentence| Passage::new(sentence.text)).collect();
    let mut reader = Reader { setting, statements: Vec::new(), is_alone: passages.len() == 1, is_open: false };
    // The cues of a sentence that has nothing else, such as "No." or "Remember these:", pass to what follows.
    let mut carried = Cues::default();
    for (index, (sentence, passage)) in sentences.iter().zip(&passages).enumerate() {
        let mut cues = carried;
        let body = cues.strip(passage.whole());
        if body.is_empty() {
            carried =
                if passage.whole().ends_with(':') { cues } else { Cues { corrects: cues.corrects, ..Cues::default() } };
            continue;
        }
        if !sentence.is_listed {
            carried = Cues::default();
        }
        cues.remember |= passages.get(index + 1).is_some_and(|next| is_afterthought(next.whole()));
        // The end of a sentence may hold the colon that a frame needs.
        if !cues.is_explicit() && passage.whole().from(body.start).has(Role::Frame) {
            // A quotation shows where the other's words end. Without one, they are the rest of the message.
            if body.words().last().is_some_and(|word| word.shape == Shape::Code) { continue } else { break }
        }
        // An item of a list is part of a task, unless the list was announced as things to keep.
        if cues.is_explicit() || !sentence.is_listed {
            reader.sentence(passage, body, cues, setting.is_opening && index == 0);
        }
    }
    reader.statements
}

fn is_afterthought(sentence: Stretch<'_>) -> bool {
    !sentence.ends_with(':')
        && sentence.find(Role::RememberAfter).is_some_and(|found| found.whole.start == sentence.start)
}

struct Reader<'a> {
    setting: Setting<'a>,
    statements: Vec<Statement>,
    /// Whether the message is a single sentence.
    is_alone: bool,
    /// Whether the last statement ran to the end of the last sentence, so that an "it" may go on about it.
    is_open: bool,
}

impl Reader<'_> {
    fn sentence(&mut self, passage: &Passage<'_>, body: Stretch<'_>, cues: Cues, is_first: bool) {
        let was_open = std::mem::take(&mut self.is_open);
        let statement = |kind, text, corrects| Statement { kind, text, quote: passage.text.to_owned(), corrects };
        if body.has(Role::Passing) && !(self.setting.is_personal && body.has(Role::Detail) && !body.has(Role::Order)) {
            return;
        }
        if let Some(text) =
            self.setting.reply.filter(|_| cues.corrects).and_then(|reply| corrections::amend(reply, body))
        {
            return self.statements.push(statement(Kind::Amendment, text, true));
        }
        let clauses = clauses(passage, body, cues, is_first);
        let mut rest = &clauses[..];
        while let [head, following @ ..] = rest {
            rest = following;
            if let Some(topic) = self.forgotten(body.from(head.words.start), cues) {
                return self.statements.push(statement(Kind::Forget, topic.text().to_owned(), false));
            }
            let is_sequel = was_open && head.words.start == body.start && self.is_sequel(head);
            let Some(verdict) = self.verdict(head).or(is_sequel.then_some(Verdict::Life)) else { continue };
            let joined = following.iter().take_while(|clause| self.continues(verdict, head, clause)).count();
            let words =
                following[..joined].last().map_or(head.words, |last| body.from(head.words.start).until(last.words.end));
            rest = &following[joined..];
            let kind = match verdict {
                Verdict::Rule => Kind::Preference(Wish::rule(head.words)),
                Verdict::Request => Kind::Preference(Wish::request(head.words)),
                Verdict::Life | Verdict::Event if !is_sequel && !is_telling(words) => continue,
                Verdict::Fact | Verdict::Life => Kind::Fact,
                Verdict::Event => Kind::Event,
            };
            self.is_open = rest.is_empty() && matches!(kind, Kind::Fact | Kind::Event);
            match self.statements.last_mut().filter(|_| is_sequel) {
                Some(last) => {
                    last.text = format!("{} {}", last.text, words.as_sentence());
                    last.quote = format!("{} {}", last.quote, passage.text);
                }
                None => self.statements.push(statement(kind, words.as_sentence(), head.cues.corrects)),
            }
        }
    }

    fn forgotten<'a>(&self, words: Stretch<'a>, cues: Cues) -> Option<Stretch<'a>> {
        let alone = || words.find(Role::ForgetAlone).filter(|_| self.is_alone);
        words.find(Role::Forget).or_else(alone).filter(|_| !cues.remember)?.captures[0]
    }

    fn verdict(&self, clause: &Clause<'_>) -> Option<Verdict> {
        let Clause { words, cues, .. } = *clause;
        if clause.is_question || words.has(Role::Dangling) || holds_secret(words) {
            return None;
        }
        let is_order = clause.is_polite || words.has(Role::Order);
        if words.has(Role::Rule) || cues.standing && is_order || cues.remember && is_order && words.has(Role::General) {
            return Some(Verdict::Rule);
        }
        // "Remember to close the ticket" is an errand, and "remember that…" a fact whatever its wording.
        if cues.is_explicit() && !clause.is_polite {
            return Some(if cues.standing { Verdict::Rule } else { Verdict::Fact });
        }
        if words.has(Role::Unreal) {
            return None;
        }
        let is_about_project = || {
            let is_vouched_for = cues.corrects || cues.mention;
            let is_stated =
                words.has(Role::Norm) || words.has(Role::Change) || is_vouched_for && words.has(Role::Statement);
            is_stated && !words.passage().whole().has(Role::Trouble)
        };
        if !clause.is_polite && (words.has(Role::Fact) || is_about_project()) {
            Some(Verdict::Fact)
        } else if !clause.is_task && (words.has(Role::Request) || words.has(Role::FollowUp))
            || words.has(Role::Request) && !self.is_alone
        {
            Some(Verdict::Request)
        } else if !self.setting.is_personal || clause.is_polite {
            None
        } else if words.has(Role::Event) {
            Some(Verdict::Event)
        } else {
            words.has(Role::Life).then_some(Verdict::Life)
        }
    }

    /// Whether `clause` belongs in the statement that `head` begins.
    fn continues(&self, verdict: Verdict, head: &Clause<'_>, clause: &Clause<'_>) -> bool {
        if clause.is_question || clause.is_polite || holds_secret(clause.words) {
            return false;
        }
        let own = || self.verdict(&Clause { cues: Cues::default(), ..*clause });
        match verdict {
            Verdict::Rule => own() != Some(Verdict::Rule),
            Verdict::Request => false,
            Verdict::Fact if head.cues.remember => own().is_none(),
            Verdict::Fact | Verdict::Life | Verdict::Event => self.is_sequel(clause),
        }
    }

    fn is_sequel(&self, clause: &Clause<'_>) -> bool {
        let words = clause.words;
        self.setting.is_personal
            && !clause.is_question
            && words.has(Role::Sequel)
            && !words.has(Role::Unreal)
            && !holds_secret(words)
    }
}

/// The clauses of a sentence. A lead-in governs the rest of the sentence, and so does a question, up to an aside.
fn clauses<'a>(passage: &Passage<'_>, body: Stretch<'a>, mut cues: Cues, is_first: bool) -> Vec<Clause<'a>> {
    let is_conditional =
        body.has(Role::Condition) && (body.has(Role::Rule) || body.has(Role::Unreal) || cues.is_explicit());
    let parts = if is_conditional { vec![body] } else { body.split(Role::Break) };
    let mut clauses: Vec<Clause<'a>> = Vec::new();
    let mut previous_end = body.start;
    for part in parts {
        let mut words = cues.strip(part);
        let is_aside = body.from(previous_end).until(words.start.max(previous_end)).contains(Class::Aside);
        previous_end = part.end;
        let mut is_polite = false;
        while let Some(found) = words.find(Role::Polite).or_else(|| words.find(Role::Errand).filter(|_| cues.remember))
        {
            words = words.from(found.whole.end).trim();
            is_polite = true;
        }
        let is_in_question = !is_aside && clauses.last().is_some_and(|clause| clause.is_question);
        let is_question = !is_polite && !cues.remember && words.has(Role::Question) || is_in_question;
        if !words.is_empty() {
            clauses.push(Clause { words, cues, is_polite, is_question, is_task: is_first && clauses.is_empty() });
        }
    }
    // A question mark that no clause accounts for puts them all in doubt: "We deploy on Fridays, right?"
    let is_accounted_for =
        clauses.iter().any(|clause| clause.is_question || clause.is_polite) || passage.whole().has(Role::Polite);
    if passage.whole().ends_with('?') && !is_accounted_for {
        clauses.clear();
    }
    clauses
}

fn is_telling(words: Stretch<'_>) -> bool {
    words.has(Role::Detail) || words.substance() >= TERMS_OF_A_PLAIN_REMARK
}

/// Whether a masked secret is a word of its own. In a URL or a variable, the text around it still says something.
pub(crate) fn holds_secret(words: Stretch<'_>) -> bool {
    let text = words.passage().text;
    let bytes = words.bytes();
    text.match_indices(MASK).any(|(at, _)| at < bytes.end && at + MASK.len() > bytes.start && !is_embedded(text, at))
}

fn is_embedded(text: &str, at: usize) -> bool {
    text[..at].ends_with('=') || text[at + MASK.len()..].starts_with('@')
}
