// Folds a name for searching, by the rule of tagger/domain/search.py. A test holds the two together.

// Accents, Hebrew and Arabic vowel signs, and what is invisible. Indic and Thai signs are letters.
const IGNORED = /(?![\u3099\u309a\u200b])(?:(?=\p{M})[\p{sc=Inherited}\p{sc=Hebrew}\p{sc=Arabic}]|[\p{Cf}\u0640])/u;
// In a script without spaces each character is a word.
const STANDS_ALONE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3099\u309a\u30fc]/u;
// Letters whose stroke or ligature Unicode does not count as an accent, and Persian forms.
const PLAIN_LETTERS = { æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", "\u06cc": "\u064a", "\u0649": "\u064a", "\u06a9": "\u0643" };
const foldings = new Map();

function foldPart(part) {
  if (IGNORED.test(part)) return "";
  if (STANDS_ALONE.test(part)) return ` ${part} `;
  return /[\p{L}\p{M}\p{N}]/u.test(part) ? (PLAIN_LETTERS[part] ?? part) : " ";
}

function foldCharacter(character) {
  if (!foldings.has(character)) {
    // By way of capitals, ß becomes ss and ς becomes σ.
    const parts = [...character.normalize("NFKD")].flatMap((part) => [...part.toLowerCase().toUpperCase()]);
    const plain = parts.map((part) => foldPart(part.toLowerCase())).join("");
    foldings.set(character, /\p{S}/u.test(character) && plain.trim() ? ` ${plain} ` : plain); // ™ must not join its word
  }
  return foldings.get(character);
}

// Its words, without case or accents, and with one space between them.
const folded = (name) => name.replace(/[^a-z0-9 ]/gu, foldCharacter).replace(/  +/g, " ").trim();

// What was typed without a space must be found in one piece.
const typedParts = (query) => query.split(/\s+/).map(folded).filter(Boolean);
