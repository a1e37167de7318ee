<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra;
use Cassandra\Bigint;
use Cassandra\Decimal;
use Cassandra\Exception\DivideByZeroException;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\RangeException;
use Cassandra\Smallint;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tinyint;
use Cassandra\Varint;
use PHPUnit\Framework\TestCase;

final class NumberTest extends TestCase
{
    private const CLASSES = [
        Tinyint::class,
        Smallint::class,
        Bigint::class,
        Varint::class,
        Decimal::class,
        'Cassandra\Float',
    ];

    public function testIntegerStringsHaveASignAndAPrefix(): void
    {
        foreach ([Tinyint::class, Smallint::class, Bigint::class, Varint::class, Decimal::class] as $class) {
            foreach ([['+12', '12'], [' 12', '12'], ['-0x1F', '-31'], ['0b101', '5'], ['017', '15'], ['-0', '0']] as [
                $text,
                $digits,
            ]) {
                self::assertSame($digits, (string) new $class($text));
            }
            foreach (['', '-', '0x', '08', '1 ', '1_0', '--1', "1\0"] as $text) {
                Expect::throws(InvalidArgumentException::class, 'value', static fn() => new $class($text));
            }
        }
    }

    public function testValueIsAStringForWideIntegersAndAnIntForNarrowOnes(): void
    {
        self::assertSame(['7', '7', 7, 7], [
            (new Bigint(7))->value(),
            (new Varint(7.9))->value(),
            (new Smallint(7))->value(),
            (new Tinyint('7'))->value(),
        ]);
        self::assertSame([(string) PHP_INT_MIN, '32767', '-128'], [
            (string) new Bigint((string) PHP_INT_MIN),
            (string) Smallint::max(),
            (string) Tinyint::min(),
        ]);
    }

    public function testNothingWrapsAround(): void
    {
        foreach ([
            static fn() => Bigint::max()->add(new Bigint(1)),
            static fn() => Bigint::min()->sub(new Bigint(1)),
            static fn() => Bigint::max()->mul(new Bigint(2)),
            static fn() => Tinyint::min()->neg(),
            static fn() => Smallint::min()->abs(),
            static fn() => new Bigint(NAN),
            static fn() => new Bigint(2.0 ** 63),
            static fn() => new Tinyint(4_294_967_297),
            static fn() => new Cassandra\Float(1e40),
            static fn() => Cassandra\Float::max()->mul(new Cassandra\Float(2)),
            static fn() => (new Cassandra\Float(1e30))->toInt(),
            static fn() => (int) new Varint('9223372036854775808'),
        ] as $overflow) {
            Expect::throws(RangeException::class, '', $overflow);
        }
    }

    public function testWhatTheProcessorWouldTrapOnThrows(): void
    {
        Expect::throws(RangeException::class, 'Quotient', static fn() => Bigint::min()->div(new Bigint(-1)));
        self::assertSame('0', (string) Bigint::min()->mod(new Bigint(-1)));
        Expect::throws(RangeException::class, 'finite', static fn() => new Varint(NAN));
        Expect::throws(RangeException::class, 'finite', static fn() => new Decimal(INF));
        Expect::throws(DivideByZeroException::class, 'zero', static fn() => (new Varint(1))->mod(new Varint(0)));
    }

    public function testAllIntegersDivideTowardZero(): void
    {
        foreach ([Tinyint::class, Smallint::class, Bigint::class, Varint::class] as $class) {
            [$left, $right] = [new $class(-7), new $class(2)];
            self::assertSame([-3, -1], [$left->div($right)->toInt(), $left->mod($right)->toInt()]);
        }
    }

    public function testSquareRootsAreExactBeyondAFloatsPrecision(): void
    {
        self::assertSame('3037000498', (string) (new Bigint(3_037_000_499 ** 2 - 1))->sqrt());
    }

    public function testAnOperandMustBeOfTheSameClass(): void
    {
        $message = 'num must be a Cassandra\Bigint, an instance of Cassandra\Varint given';
        Expect::throws(InvalidArgumentException::class, $message, static fn() => (new Bigint(1))->add(new Varint(1)));
    }

    public function testEveryNumberIsTrueAndCasts(): void
    {
        foreach (self::CLASSES as $class) {
            $zero = new $class(0);
            self::assertSame([true, false, 3, 3.0], [
                (bool) $zero,
                empty($zero),
                (int) new $class(3),
                (float) new $class(3),
            ]);
        }
    }

    public function testNumbersCompareWithPhpNumbersByValue(): void
    {
        foreach (self::CLASSES as $class) {
            $five = new $class(5);
            self::assertSame([0, 1, -1, -1, 0], [$five <=> 5, $five <=> 3, 3 <=> $five, $five <=> 5.5, $five <=> '5']);
        }
        self::assertSame([1, -1], [new Decimal('1.5') <=> 1, new Varint('-1' . str_repeat('0', 400)) <=> -1e300]);
    }

    public function testNumbersOfDifferentClassesAreUnordered(): void
    {
        [$left, $right] = [new Bigint(1), new Varint(1)];
        self::assertSame([false, false, false], [$left == $right, $left < $right, $left > $right]);
    }

    public function testDecimalArithmeticLeavesItsOperandsAlone(): void
    {
        [$one, $quarter] = [new Decimal('1'), new Decimal('0.25')];
        $results = [
            $one->add($quarter),
            $quarter->sub($one),
            $quarter->mul(new Decimal('2.0')),
            $one->add(new Decimal('0.00')),
            $one,
            $quarter,
        ];
        self::assertSame(['1.25', '-0.75', '0.500', '1.00', '1', '0.25'], array_map(strval(...), $results));
    }

    public function testDecimalsTruncateToIntsAndRoundToFloats(): void
    {
        foreach ([
            '3.0' => 3,
            '100.00' => 100,
            '-1.99' => -1,
            '1e3' => 1000,
            '1e-99' => 0,
            '0e99' => 0,
        ] as $text => $whole) {
            self::assertSame($whole, (new Decimal($text))->toInt());
        }
        foreach (['1.5', '0.1', '123456789012345678.9', '4.35e-300'] as $text) {
            self::assertSame((float) $text, (new Decimal($text))->toDouble());
        }
    }

    public function testDecimalsCompareByValueWhateverTheirScale(): void
    {
        self::assertSame([1, 0], [new Decimal('2') <=> new Decimal('1.5'), new Decimal('1.0') <=> new Decimal('1.00')]);
    }

    public function testDecimalsReadAndPrintExponents(): void
    {
        $printed = [
            '1e3' => '1E+3',
            '12e1' => '1.2E+2',
            '1e-99' => '1E-99',
            '1.5e3' => '1.5E+3',
            '0.000001' => '0.000001',
            '-0.00000012' => '-1.2E-7',
            '.50' => '0.50',
            '012.5' => '12.5',
        ];
        foreach ($printed as $text => $expected) {
            self::assertSame($expected, (string) new Decimal($text));
        }
        self::assertSame(1500, (new Decimal('1.5e3'))->toInt());
        foreach (['1e2x', '1e', '1.2.3', '.', 'e5'] as $text) {
            Expect::throws(InvalidArgumentException::class, "in value: '{$text}'", static fn() => new Decimal($text));
        }
    }

    public function testADecimalHoldsAFloatsExactValue(): void
    {
        self::assertSame('0.1000000000000000055511151231257827021181583404541015625', (string) new Decimal(0.1));
        self::assertSame(['1000', '0', '-2.5'], [
            (string) new Decimal(1000.0),
            (string) new Decimal(0.0),
            (string) new Decimal(-2.5),
        ]);
    }

    public function testDigitsAndExponentsAreLimited(): void
    {
        $longest = new Varint(str_repeat('9', 100_000));
        foreach ([
            static fn() => $longest->mul($longest),
            static fn() => new Varint(str_repeat('9', 1_000_000)),
            static fn() => new Decimal('1e1000000000'),
            static fn() => new Decimal('1e-99999999999999999999'),
            static fn() => (new Decimal('1e100000'))->add(new Decimal('1e-100000')),
        ] as $tooLong) {
            Expect::throws(RangeException::class, '100000 digits', $tooLong);
        }
    }

    public function testFloatsPrintWithThePrecisionSetting(): void
    {
        $this->iniSet('precision', '14');
        $printed = array_map(static fn(float $number): string => (string) new Cassandra\Float($number), [
            3.14,
            1.5,
            -INF,
            NAN,
        ]);
        self::assertSame(['3.14000010490417', '1.50000000000000', '-inf', 'nan'], $printed);

        ini_set('precision', '3');
        self::assertSame('3.140', (string) new Cassandra\Float(3.14));
    }

    public function testFloatsAreTotallyOrdered(): void
    {
        self::assertSame(0, new Cassandra\Float(NAN) <=> new Cassandra\Float(-NAN));
        self::assertSame(-1, new Cassandra\Float(-0.0) <=> new Cassandra\Float(0.0));
        self::assertSame(-1, new Cassandra\Float(-2) <=> new Cassandra\Float(-1));
    }
}
