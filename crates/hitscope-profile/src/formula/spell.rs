//! Writing a formula: as it is read again, or as Lua that any version runs.

use std::fmt;

use super::{FUNCTIONS, Formula, OPERATORS, Operator};

/// Binds more tightly than any operator.
const WHOLE: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling<'a> {
    Own,
    /// The script defines `byte`, `word`, `band`, `floor` and the functions. The table `at` has the named addresses, and
    /// the table `it` has these values.
    Lua {
        values: &'a [&'a str],
    },
}

/// A piece of text, and how tightly its outermost operator binds.
struct Spelt {
    text: String,
    binding: u8,
}

impl Spelt {
    fn whole(text: String) -> Self {
        Self { text, binding: WHOLE }
    }

    fn binding_at_least(self, least: u8) -> String {
        match self.binding >= least {
            true => self.text,
            false => format!("({})", self.text),
        }
    }
}

impl Formula {
    pub fn spell(&self, spelling: Spelling) -> String {
        self.as_number(spelling, false).text
    }

    /// As a condition of Lua's `if`.
    pub fn spell_truth(&self, spelling: Spelling) -> String {
        self.as_truth(spelling).text
    }

    fn as_truth(&self, spelling: Spelling) -> Spelt {
        match self {
            Self::Binary(left, operator @ (Operator::Or | Operator::And), right) => {
                joined(left.as_truth(spelling), *operator, right.as_truth(spelling))
            }
            Self::Binary(left, Operator::Equals, right) => joined(
                left.as_number(spelling, false),
                Operator::Equals,
                right.as_number(spelling, true),
            ),
            _ if spelling == Spelling::Own => self.as_number(spelling, false),
            _ => Spelt {
                text: format!("{} ~= 0", self.spell(spelling)),
                binding: OPERATORS[Operator::Equals as usize].2,
            },
        }
    }

    /// Addresses and masks are written in hexadecimal.
    fn as_number(&self, spelling: Spelling, is_hexadecimal: bool) -> Spelt {
        let is_own = spelling == Spelling::Own;
        let address = |formula: &Self| formula.as_number(spelling, true).text;
        Spelt::whole(match self {
            Self::Number(number) if is_hexadecimal && *number > 9 => format!("0x{number:02X}"),
            Self::Number(number) => number.to_string(),
            Self::Register(register) if is_own => format!("cpu.{}", register.name()),
            Self::Register(register) => format!("register(\"{}\")", register.name()),
            Self::Byte(at) if is_own => format!("ram[{}]", address(at)),
            Self::Byte(at) => format!("byte({})", address(at)),
            Self::Word(at) if is_own => format!("word(ram[{}])", address(at)),
            Self::Word(at) => format!("word({})", address(at)),
            Self::Named { name, offset, is_word } => spell_named(name, offset.as_deref(), *is_word, spelling),
            Self::Value(index) => format!("value{index}"),
            Self::Call(function, argument) => {
                format!("{}({})", FUNCTIONS[*function as usize].1, argument.spell(spelling))
            }
            Self::Binary(left, operator, right) => {
                return self.as_operation(left, *operator, right, spelling, is_hexadecimal);
            }
        })
    }

    fn as_operation(
        &self,
        left: &Self,
        operator: Operator,
        right: &Self,
        spelling: Spelling,
        is_hexadecimal: bool,
    ) -> Spelt {
        let left = left.as_number(spelling, is_hexadecimal);
        let right = right.as_number(spelling, operator == Operator::BitAnd);
        match (spelling, operator) {
            (Spelling::Own, Operator::Or | Operator::And | Operator::Equals) => self.as_truth(spelling),
            (Spelling::Own, _) => joined(left, operator, right),
            (_, Operator::Or | Operator::And | Operator::Equals) => {
                Spelt::whole(format!("(({}) and 1 or 0)", self.spell_truth(spelling)))
            }
            (_, Operator::BitAnd) => Spelt::whole(format!("band({}, {})", left.text, right.text)),
            (_, Operator::Over) => {
                let binding = OPERATORS[operator as usize].2;
                let dividend = left.binding_at_least(binding);
                Spelt::whole(format!("floor({dividend} / {})", right.binding_at_least(binding + 1)))
            }
            _ => joined(left, operator, right),
        }
    }
}

fn joined(left: Spelt, operator: Operator, right: Spelt) -> Spelt {
    let (_, sign, binding) = OPERATORS[operator as usize];
    let text = format!(
        "{} {sign} {}",
        left.binding_at_least(binding),
        right.binding_at_least(binding + 1)
    );
    Spelt { text, binding }
}

fn spell_named(name: &str, offset: Option<&Formula>, is_word: bool, spelling: Spelling) -> String {
    let Spelling::Lua { values } = spelling else {
        let byte = offset.map_or(name.to_owned(), |offset| format!("{name}[{offset}]"));
        return if is_word { format!("word({byte})") } else { byte };
    };
    if values.contains(&name) {
        return format!("it.{name}");
    }
    let plus = OPERATORS[Operator::Plus as usize].2;
    let offset = offset.map(|offset| format!(" + {}", offset.as_number(spelling, false).binding_at_least(plus)));
    let reader = if is_word { "word" } else { "byte" };
    format!("{reader}(at.{name}{})", offset.unwrap_or_default())
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.spell(Spelling::Own))
    }
}
