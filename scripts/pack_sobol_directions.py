"""Packs Joe and Kuo's table new-joe-kuo-6.21201 into the resource that SobolDirections reads.

Usage: python scripts/pack_sobol_directions.py TABLE

The table is published at https://web.maths.unsw.edu.au/~fkuo/sobol/ and ships in the jar of
org.hipparchus:hipparchus-core, under assets/org/hipparchus/random.

The resource is a bit stream, least significant bit first. Each coordinate after the first has the
degree s of its primitive polynomial in 5 bits, the polynomial's inner coefficients in s - 1 bits,
and each initial number m_i without its lowest bit, which is always 1, in i - 1 bits.
"""

import sys
from pathlib import Path

DEGREE_BIT_COUNT = 5
OUTPUT_PATH = (
    Path(__file__).parent.parent
    / "src/main/resources/io/github/covary/internal/random/sobol-directions.bin"
)


def encode_bits(value, bit_count):
    return "".join(str(value >> i & 1) for i in range(bit_count))


def encode_row(row):
    _, degree, coefficients, *initial_numbers = map(int, row.split())
    fields = [(degree, DEGREE_BIT_COUNT), (coefficients, degree - 1)]
    fields += [(number >> 1, i) for i, number in enumerate(initial_numbers)]
    return "".join(encode_bits(*field) for field in fields)


def main():
    rows = Path(sys.argv[1]).read_text().splitlines()[1:]
    bits = "".join(map(encode_row, rows))
    OUTPUT_PATH.write_bytes(int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little"))


if __name__ == "__main__":
    main()
