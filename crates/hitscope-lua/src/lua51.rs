//! Rewrites what Lua 5.1 accepts and 5.4 does not, or does otherwise, keeping every line where it is.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, StringLiteralQuoteType, Symbol, TokenType};

/// Lua's `..` is replaced by the pair of operators `.. JOIN ..`. It is right-associative, so the middle operand's
/// metamethod sees both neighbours and can spell whole floats as 5.1 does.
const JOIN: &str = ".. __join51 ..";

/// A remainder of floats is NaN for a zero divisor, where one of integers is an error. `*` binds as tightly as `%`.
const MODULO: &str = "* 1.0 %";
/// A function with `...` also had its arguments in a table.
const DECLARE_ARG: &str = " local arg = ('').__pack51(...);";

/// Where a token is in the head of a function.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Elsewhere,
    InHead,
    AfterEllipsis,
}

impl Place {
    fn after(self, symbol: Symbol) -> Self {
        match (self, symbol) {
            (_, Symbol::Function) => Self::InHead,
            (_, Symbol::RightParen) => Self::Elsewhere,
            (Self::InHead, Symbol::Ellipsis) => Self::AfterEllipsis,
            _ => self,
        }
    }
}

/// Such a number is made a float, so that products with it round as they did, and do not wrap.
fn is_large(number: &str) -> bool {
    const LARGEST_EXACT_FACTOR: u64 = 0xFF_FFFF;

    let value = match number.to_lowercase().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => number.parse(),
    };
    value.is_ok_and(|value| value > LARGEST_EXACT_FACTOR)
}

/// Bytes pass through as Latin-1, so comments and strings in any encoding are kept as they are.
pub fn translate(source: &[u8]) -> Vec<u8> {
    let text: String = source.iter().map(|&byte| char::from(byte)).collect();
    let tokens = match Lexer::new(&text, LuaVersion::lua51()).collect() {
        LexerResult::Ok(tokens) => tokens,
        _ => return source.to_vec(), // Lua itself will say what is wrong.
    };
    let mut out = String::new();
    let mut after_number = false;
    let names_arg = tokens.iter().any(|token| token.to_string() == "arg");
    let mut place = Place::Elsewhere;
    for token in &tokens {
        let spelling = token.to_string();
        match token.token_type() {
            TokenType::Symbol {
                symbol: Symbol::TwoDots,
            } => out += JOIN,
            TokenType::Symbol {
                symbol: Symbol::Percent,
            } => out += MODULO,
            TokenType::Number { text } if is_large(text) => out += &format!("{text}.0"),
            TokenType::Identifier { identifier } if identifier.as_str() == "goto" => out += "goto_",
            TokenType::StringLiteral { quote_type, .. } if *quote_type != StringLiteralQuoteType::Brackets => {
                out += &drop_unknown_escapes(&spelling)
            }
            // `1then` and `0do` were two words.
            TokenType::Symbol { .. } if after_number => out += &format!(" {spelling}"),
            _ => out += &spelling,
        }
        if let TokenType::Symbol { symbol } = token.token_type() {
            if names_arg && place == Place::AfterEllipsis && *symbol == Symbol::RightParen {
                out += DECLARE_ARG;
            }
            place = place.after(*symbol);
        }
        after_number = matches!(token.token_type(), TokenType::Number { .. });
    }
    out.chars().map(|letter| letter as u8).collect()
}

/// In 5.1 a backslash before any other character is ignored, which Windows paths in old scripts rely on.
fn drop_unknown_escapes(literal: &str) -> String {
    let mut out = String::new();
    let mut letters = literal.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            Some(escaped) if "abfnrtv\\\"'\r\n0123456789".contains(escaped) => out.extend(['\\', escaped]),
            escaped => out.push(escaped.unwrap_or(letter)),
        }
    }
    out
}
