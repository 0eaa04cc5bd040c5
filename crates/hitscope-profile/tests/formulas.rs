use hitscope_core::{Console, Rom};
use hitscope_profile::{Formula, Function, Operator, Register};

fn random_formula(random: &mut fastrand::Rng, depth: u32) -> Formula {
    use Operator::*;
    match random.u8(if depth == 0 { 0..2 } else { 0..8 }) {
        0 => Formula::Number(random.i32(-300..300)),
        1 => Formula::Register(Register::X),
        2 => Formula::byte_at(random_formula(random, depth - 1)),
        3 => random_formula(random, depth - 1).passed_to(Function::Signed),
        _ => {
            let operator = random.choice([Or, And, Equals, BitAnd, Plus, Minus, Times, Over, Modulo]);
            let [left, right] = [(); 2].map(|()| Box::new(random_formula(random, depth - 1)));
            Formula::Binary(left, operator.unwrap(), right)
        }
    }
}

fn lab() -> Console {
    let rom = Rom::parse(include_bytes!("../../../roms-test/lab/lab.nes")).unwrap();
    let mut console = Console::new(&rom, Default::default());
    for _ in 0..10 {
        console.run_frame();
    }
    console
}

#[test]
fn a_formula_that_is_written_and_read_again_has_the_same_value() {
    let console = lab();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let formula = random_formula(&mut random, 4);
        let again: Formula = formula.to_string().parse().unwrap();
        assert_eq!(
            again.evaluate(&console, &[]),
            formula.evaluate(&console, &[]),
            "{formula}"
        );
    }
}

#[test]
fn operators_bind_and_round_as_in_lua() {
    let console = lab();
    let cases = [
        ("2 + 3 * 4", 14),
        ("(0 - 7) // 2", -4),
        ("(0 - 7) % 4", 1),
        ("$F0 & 0x1F + 1", 0x20),
        ("signed(255)", -1),
    ];
    for (text, value) in cases {
        assert_eq!(
            text.parse::<Formula>().unwrap().evaluate(&console, &[]),
            value,
            "{text}"
        );
    }
}

#[test]
fn what_is_no_formula_is_refused() {
    let deep = "(".repeat(1000) + "1" + &")".repeat(1000);
    for text in [
        "",
        "1 +",
        "ram[",
        "cpu.q",
        "os.exit()",
        "1 2",
        "99999999999999",
        "é",
        &deep,
    ] {
        assert!(text.parse::<Formula>().is_err(), "{text}");
    }
}
