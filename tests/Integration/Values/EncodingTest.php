<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Values;

use Cassandra;
use Cassandra\Bigint;
use Cassandra\Blob;
use Cassandra\Decimal;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Model\Suit;
use Cassandra\Type;
use Cassandra\Varint;
use DateInterval;
use DateTimeImmutable;

/** A value is stored exactly as the equal literal is, or the call throws. */
final class EncodingTest extends IntegrationTestCase
{
    private const UUID = '550e8400-e29b-41d4-a716-446655440000';

    /** @var array<string, string> */
    private static array $tablesByType = [];

    /** @return iterable<array{string, mixed, string}> */
    public static function conversions(): iterable
    {
        foreach (['0', '-1', '127', '128', '-128', '-129', '9223372036854775808'] as $number) {
            yield ['varint', new Varint($number), $number];
            yield ['decimal', new Decimal($number), $number];
        }
        foreach ([
            'tinyint',
            'smallint',
            'int',
            'bigint',
            'varint',
            'decimal',
            'float',
            'double',
            'timestamp',
            'time',
        ] as $type) {
            yield [$type, 5, '5'];
        }
        yield ['decimal', new Decimal('-0.01'), '-0.01'];
        yield ['decimal', '1.50', '1.50'];
        yield ['varint', '12', '12'];
        yield ['varint', new Blob("\0\0\x01"), '1'];
        yield ['varint', new Cassandra\Tinyint(-1), '-1'];
        yield ['bigint', 4_294_967_301, '4294967301'];
        yield ['bigint', '010', '10'];
        yield ['bigint', new Cassandra\Timestamp(1), '1000'];
        yield ['timestamp', new Bigint(1), '1'];
        yield ['float', 0.1, '0.1'];
        yield ['text', "a\0b", 'blobAsText(0x610062)'];
        yield ['text', Suit::Hearts, "'hearts'"];
        yield ['blob', "\xff", '0xff'];
        yield ['uuid', self::UUID, self::UUID];
        yield ['inet', new \SplFileInfo('::1'), "'::1'"];
        yield [
            'timestamp',
            new DateTimeImmutable('1969-12-31 23:00:00.123999 -00:30'),
            "'1969-12-31 23:30:00.123+0000'",
        ];
        yield ['date', new DateTimeImmutable('2020-01-01 00:30 Europe/Berlin'), "'2020-01-01'"];
        yield ['date', '1969-07-20', "'1969-07-20'"];
        yield ['time', new DateTimeImmutable('2020-01-01 00:30:00.5 Europe/Berlin'), "'00:30:00.5'"];
        yield ['frozen<list<int>>', [3 => 7, 9 => 7], '[7, 7]'];
        yield ['frozen<set<int>>', [2, -1, 2], '{-1, 2}'];
        yield ['frozen<map<text, bigint>>', ['b' => 1, '10' => 2], "{'10': 2, 'b': 1}"];
        yield [
            'frozen<set<bigint>>',
            [PHP_INT_MAX, 0, PHP_INT_MIN, -1],
            '{-9223372036854775808, -1, 0, 9223372036854775807}',
        ];
        yield [
            'frozen<set<text>>',
            ['same start b', 'é', 'same start a', '', 'same', 'same start b'],
            "{'', 'same', 'same start a', 'same start b', 'é'}",
        ];
        yield ['frozen<set<decimal>>', ['10', '-2.5', '9.0', '9.00'], '{-2.5, 9.0, 10}'];
        yield ['frozen<map<int, text>>', ['a', 'b'], "{0: 'a', 1: 'b'}"];
        yield [
            'tuple<int, frozen<set<int>>>',
            [null, Type::set(Type::int())->create(900, -5, 5)],
            '(null, {-5, 5, 900})',
        ];
        yield [
            'frozen<person>',
            ['pets' => [['name' => 'b'], ['Name' => 'a', 'age' => 1]]],
            "{pets: {{name: 'a', age: 1}, {name: 'b'}}}",
        ];
        yield ['frozen<pet>', Type::userType('age', Type::int(), 'name', Type::text())->create('age', 1), '{age: 1}'];
    }

    /** @dataProvider conversions */
    public function testAValueIsStoredAsItsLiteralIs(string $type, mixed $value, string $literal): void
    {
        self::assertSameKey($type, $value, $literal, true);
    }

    /** @return iterable<array{string, mixed, string}> */
    public static function leniencies(): iterable
    {
        yield ['frozen<list<int>>', Type::set(Type::int())->create(2, 1), '[2, 1]'];
        yield ['frozen<set<int>>', Type::collection(Type::int())->create(2, 1, 2), '{1, 2}'];
        yield ['frozen<pet>', Type::tuple(Type::text(), Type::int())->create('a', 1), "{name: 'a', age: 1}"];
        yield [
            'tuple<text, int>',
            Type::userType('x', Type::text(), 'y', Type::int())->create('x', 'a'),
            "('a', null)",
        ];
        yield ['int', new Blob("\0\0\0\x07"), '7'];
    }

    /** @dataProvider leniencies */
    public function testOnlyACqlStringTakesATypeWithTheSameEncoding(string $type, mixed $value, string $literal): void
    {
        self::assertSameKey($type, $value, $literal, false);
        Expect::throws(InvalidArgumentException::class, 'got ' . $value::class, static fn() => self::insert(
            $type,
            $value,
            true,
        ));
    }

    /** @return iterable<array{string, mixed, string}> */
    public static function refusals(): iterable
    {
        yield ['tinyint', 300, 'expected tinyint, got int that is out of range'];
        yield ['int', 2 ** 40, 'expected int, got int that is out of range'];
        yield ['int', 1.5, 'got float that is not an exact integer'];
        yield ['int', true, 'expected int, got bool'];
        yield ['int', new Blob('a'), 'got Cassandra\Blob'];
        yield ['bigint', 1e17, 'got float that is not an exact integer'];
        yield ['bigint', 'secret', 'got string that is not an integer'];
        yield ['bigint', new Varint('9223372036854775808'), 'out of range'];
        yield ['double', PHP_INT_MAX, 'cannot hold exactly'];
        yield ['float', 16_777_217, 'cannot hold exactly'];
        yield ['float', 1e40, 'out of range'];
        yield ['decimal', 0.1, 'pass a string'];
        yield ['decimal', '1e1000000000', 'too long'];
        yield ['text', 5, 'expected text, got int'];
        yield ['text', "secret\xff", 'not valid UTF-8'];
        yield ['text', new \stdClass(), 'got stdClass'];
        yield ['ascii', 'é', 'a byte above 127'];
        yield ['timeuuid', new Cassandra\Uuid(self::UUID), 'not of version 1'];
        yield ['timestamp', new Cassandra\Time(1), 'expected timestamp, got Cassandra\Time'];
        yield ['time', new Cassandra\Timestamp(1), 'expected time, got Cassandra\Timestamp'];
        yield ['frozen<list<int>>', Type::collection(Type::int())->create(1, 4_294_967_301), 'element 1: expected int'];
        yield ['frozen<list<int>>', [null], 'element 0: expected int, got null'];
        yield ['frozen<list<int>>', ['secret' => 1], 'got array with keys'];
        yield ['frozen<map<int, text>>', ['01' => 'a', 1 => 'b'], 'two keys that are equal'];
        yield ['tuple<text, int>', ['a'], 'got 1 element'];
        yield [
            'frozen<person>',
            ['pets' => [['nmae' => 'a']]],
            'field "pets": element 0: the user type pet has no field "nmae"',
        ];
        yield ['vector<float, 2>', [1, 2, 3], 'expected vector<float, 2>, got 3 elements'];
    }

    /** @dataProvider refusals */
    public function testWhatCannotBeStoredExactlyIsRefused(string $type, mixed $value, string $message): void
    {
        foreach ([
            InvalidArgumentException::class => true,
            InvalidQueryException::class => false,
        ] as $class => $prepared) {
            $error = Expect::throws($class, $message, static fn() => self::insert($type, $value, $prepared));
            self::assertStringContainsString('"k"', $error->getMessage());
            self::assertStringNotContainsString('secret', $error->getMessage());
        }
    }

    public function testADateIntervalIsADurationUnlessItIsRelative(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v duration');
        $insert = self::session()->prepare("INSERT INTO {$table} (k, v) VALUES (0, ?)");
        $stored = static function (DateInterval $interval) use ($insert, $table): string {
            self::session()->execute($insert, ['arguments' => [$interval]]);

            return (string) self::session()->execute("SELECT v FROM {$table}")[0]['v'];
        };
        self::assertSame('14mo3d1000000000ns', $stored(new DateInterval('P1Y2M3DT1S')));
        self::assertSame('-0mo14d0ns', $stored(DateInterval::createFromDateString('2 weeks ago')));
        self::assertSame(
            '-0mo1d500000000ns',
            $stored(date_create('2020-01-02 00:00:00.5 UTC')->diff(date_create('2020-01-01 UTC'))),
        );
        foreach (['3 weekdays', 'next monday', '+1 month -1 day'] as $relative) {
            Expect::throws(
                InvalidArgumentException::class,
                'relative',
                static fn() => $stored(DateInterval::createFromDateString($relative)),
            );
        }
    }

    public function testReferencesAreFollowedAtEveryDepth(): void
    {
        $number = 7;
        $list = [&$number];
        $table = self::table('frozen<list<int>>');
        self::session()->execute("INSERT INTO {$table} (k, v) VALUES (?, 1)", ['arguments' => [&$list]]);
        self::assertCount(1, self::session()->execute("SELECT v FROM {$table} WHERE k = [7]"));
    }

    public function testEndlessAndEnormousValuesAreRefused(): void
    {
        $endless = [];
        $endless[] = &$endless;
        Expect::throws(InvalidArgumentException::class, 'contains itself', static fn() => self::insert(
            'frozen<list<int>>',
            $endless,
            true,
        ));

        $enormous = array_fill(0, 300, str_repeat('x', 1 << 20));
        Expect::throws(InvalidArgumentException::class, '256 MiB', static fn() => self::insert(
            'frozen<list<int>>',
            $enormous,
            true,
        ));
    }

    public function testAnExceptionFromToStringReachesTheCaller(): void
    {
        $value = new class {
            public function __toString(): string
            {
                throw new \OverflowException('from the program');
            }
        };
        Expect::throws(\OverflowException::class, 'from the program', static fn() => self::insert(
            'text',
            $value,
            true,
        ));
    }

    /** A partition key is found by its bytes, so only the very same encoding passes. */
    private static function assertSameKey(string $type, mixed $value, string $literal, bool $prepared): void
    {
        $mark = self::insert($type, $value, $prepared);
        $row = self::session()
            ->execute('SELECT v FROM ' . self::table($type) . " WHERE k = {$literal}")
            ->first();
        self::assertSame(['v' => $mark], $row);
    }

    /** Binds the value as the key of a row, and returns what marks that row. */
    private static function insert(string $type, mixed $value, bool $prepared): int
    {
        static $mark = 0;
        $cql = 'INSERT INTO ' . self::table($type) . ' (k, v) VALUES (?, ?)';
        self::session()->execute($prepared ? self::session()->prepare($cql) : $cql, ['arguments' => [$value, ++$mark]]);

        return $mark;
    }

    private static function table(string $type): string
    {
        if (self::$tablesByType === []) {
            self::session()->execute('CREATE TYPE pet (name text, age int)');
            self::session()->execute('CREATE TYPE person (name text, pets frozen<set<frozen<pet>>>)');
        }

        return self::$tablesByType[$type] ??= self::createTable("k {$type} PRIMARY KEY, v int");
    }
}
