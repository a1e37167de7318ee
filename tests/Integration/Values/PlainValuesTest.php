<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Values;

use Cassandra;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Model\Suit;
use Cassandra\Tests\Support\RandomValues;
use Cassandra\Type;
use DateTimeImmutable;

final class PlainValuesTest extends IntegrationTestCase
{
    private const PLAIN = ['plain_values' => true];

    private const UUID = '550e8400-e29b-11d4-a716-446655440000';

    /** A date-time is given as its format `Y-m-d H:i:s.u P`. */
    private const FORMS = [
        ['tinyint', '-128', -128],
        ['smallint', '300', 300],
        ['bigint', '-9223372036854775808', PHP_INT_MIN],
        ['varint', '7', '7'],
        ['varint', '-123456789012345678901234567890', '-123456789012345678901234567890'],
        ['decimal', '12.50', '12.50'],
        ['decimal', '-0.00000001', '-0.00000001'],
        ['decimal', '0.00', '0.00'],
        ['decimal', '42', '42'],
        ['decimal', '1e3', '1E+3'],
        ['decimal', '-12345678901234567890.123456789', '-12345678901234567890.123456789'],
        ['float', '0.25', 0.25],
        ['blob', '0x00ff', "\0\xff"],
        ['uuid', self::UUID, self::UUID],
        ['timeuuid', self::UUID, self::UUID],
        ['inet', "'0:0:0:0:0:0:0:1'", '::1'],
        ['time', "'00:00:01.000000001'", 1_000_000_001],
        ['timestamp', "'2024-02-29 13:00:00.123+0100'", '2024-02-29 12:00:00.123000 +00:00'],
        ['timestamp', '-1', '1969-12-31 23:59:59.999000 +00:00'],
        ['date', "'1969-07-20'", '1969-07-20 00:00:00.000000 +00:00'],
        ['duration', '-1y2d3ns', ['months' => -12, 'days' => -2, 'nanos' => -3]],
        ['list<bigint>', '[2, 1, 2]', [2, 1, 2]],
        ['set<text>', "{'b', 'a'}", ['a', 'b']],
        ['frozen<set<int>>', '{}', []],
        ['set<int>', '{}', null],
        ['map<text, frozen<list<smallint>>>', "{'a': [1], '10': []}", [10 => [], 'a' => [1]]],
        ['map<uuid, int>', '{' . self::UUID . ': 1}', [self::UUID => 1]],
        ['map<double, text>', "{1.5: 'a', 1.25: 'b'}", [[1.25, 'b'], [1.5, 'a']]],
        ['map<boolean, int>', '{true: 1}', [[true, 1]]],
        ['map<frozen<list<int>>, int>', '{[1, 2]: 3}', [[[1, 2], 3]]],
        ['tuple<int, bigint>', '(null, 1)', [null, 1]],
        ['frozen<place>', "{name: 'a'}", ['name' => 'a', 'height' => null]],
        ['vector<smallint, 2>', '[1, 2]', [1, 2]],
    ];

    public function testEachTypeHasItsPlainForm(): void
    {
        self::session()->execute('CREATE TYPE place (name text, height varint)');

        $row = self::roundTrip(array_column(self::FORMS, 0), [array_column(self::FORMS, 1)]);

        $shown = array_map(static fn($value) => $value instanceof DateTimeImmutable
            ? $value->format('Y-m-d H:i:s.u P')
            : $value, $row);
        self::assertSame(array_column(self::FORMS, 2), array_values($shown));
    }

    public function testWhatIsReadBindsBackUnchanged(): void
    {
        $random = new RandomValues(8);
        $types = array_map(static fn(int $index): Type => $random->type($index % 4, false), range(1, 80));
        $literals = static fn(): array => array_map(
            static fn(Type $type): string => RandomValues::literal($random->value($type)),
            $types,
        );

        self::roundTrip(array_map(RandomValues::cql(...), $types), array_map($literals, range(1, 15)));
    }

    public function testTheFarthestTimesSurvive(): void
    {
        self::roundTrip(['timestamp', 'date'], [
            [PHP_INT_MAX, 4_294_967_295],
            [PHP_INT_MIN, 0],
        ]);
    }

    public function testADateTimeBehavesAsOneThatPhpMade(): void
    {
        $table = self::createTable('k int PRIMARY KEY, t timestamp');
        $time = new DateTimeImmutable('2021-03-28 03:30:00.250 Europe/Berlin');
        self::session()->execute("INSERT INTO {$table} (k, t) VALUES (0, ?)", ['arguments' => [$time]]);

        $read = self::session()->execute("SELECT t FROM {$table}", self::PLAIN)[0]['t'];

        self::assertTrue($read == $time && $read > $time->modify('-1 usec'));
        self::assertSame(serialize(new DateTimeImmutable('2021-03-28 01:30:00.250 +00:00')), serialize($read));
        self::assertSame('03-29 01:30:01.000', $read->modify('+1 day +750 msec')->format('m-d H:i:s.v'));
    }

    public function testTheOptionOverridesTheBuilderOnEveryPage(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v bigint');
        $plain = self::builder()->withPlainValues()->build()->connect(self::keyspace());
        $plain->executeMany("INSERT INTO {$table} (k, v) VALUES (?, 1)", [[1], [2]]);
        $second = static fn($session, array $options) => $session
            ->executeAsync("SELECT v FROM {$table}", ['page_size' => 1] + $options)
            ->get()
            ->nextPage()[0]['v'];

        self::assertSame([1, 1], [$second($plain, []), $second(self::session(), self::PLAIN)]);
        self::assertContainsOnlyInstancesOf(Cassandra\Bigint::class, [
            $second($plain, ['plain_values' => false]),
            $second(self::session(), []),
        ]);
    }

    public function testNullDeletesACellAndTheUnsetMarkerLeavesIt(): void
    {
        $table = self::createTable('k int PRIMARY KEY, a text, b text');
        $update = "UPDATE {$table} SET a = ?, b = ? WHERE k = 0";
        $options = ['arguments' => [null, Cassandra::unset()]];
        $session = self::session();
        foreach ([
            static fn() => $session->executeAsync($update, $options)->get(),
            static fn() => $session->execute($session->prepare($update), $options),
            static fn() => self::builder()
                ->withAutoPrepare(false)
                ->build()
                ->connect(self::keyspace())
                ->execute($update, $options),
        ] as $write) {
            $session->execute("INSERT INTO {$table} (k, a, b) VALUES (0, 'a', 'b')");
            $write();
            self::assertSame(['a' => null, 'b' => 'b'], $session->execute("SELECT a, b FROM {$table}")->first());
        }
        $old = self::builder()->withProtocolVersion(3)->build()->connect(self::keyspace());
        Expect::throws(InvalidArgumentException::class, 'no unset values', static fn() => $old->execute(
            $update,
            $options,
        ));
    }

    public function testWhatHasNoMeaningIsRefused(): void
    {
        $table = self::createTable('k int PRIMARY KEY, t tuple<int>, d duration, v vector<float, 2>');
        foreach ([
            ['t', [Cassandra::unset()], 'the unset marker inside a value'],
            ['d', ['hours' => 1], 'other than months, days and nanos'],
            ['d', ['days' => 1, 'nanos' => -1], 'mixed signs'],
            ['v', [1.0], 'got 1 element'],
        ] as [$column, $value, $message]) {
            Expect::throws(InvalidQueryException::class, $message, static fn() => self::session()
                ->execute("UPDATE {$table} SET {$column} = ? WHERE k = 0", ['arguments' => [$value]]));
        }
    }

    public function testAnArrayBindsForIn(): void
    {
        $table = self::createTable('k text PRIMARY KEY');
        self::session()->executeMany("INSERT INTO {$table} (k) VALUES (?)", [['hearts'], ['b'], ['c']]);

        $rows = self::session()->execute("SELECT k FROM {$table} WHERE k IN ?", [
            'arguments' => [[Suit::Hearts, 'c', 'x']],
        ]);

        self::assertEqualsCanonicalizing(['c', 'hearts'], array_column([...$rows], 'k'));
    }

    /**
     * Writes each row as literals, reads it as plain values and binds those to another row, which must be the same.
     *
     * @return array<string, mixed> the last row's plain values
     */
    private static function roundTrip(array $types, array $rows): array
    {
        $names = array_map(static fn(int $index): string => "c{$index}", array_keys($types));
        $definitions = array_map(static fn(string $name, string $type): string => "{$name} {$type}", $names, $types);
        $table = self::createTable('k int PRIMARY KEY, ' . implode(', ', $definitions));
        $columns = implode(', ', $names);
        $insert = static fn(int $key, array $values): string => (
            "INSERT INTO {$table} (k, {$columns}) VALUES ({$key}, " . implode(', ', $values) . ')'
        );
        $read = static fn(int $key, array $options = []): array => self::session()
            ->execute("SELECT {$columns} FROM {$table} WHERE k = {$key}", $options)[0];

        foreach ($rows as $literals) {
            self::session()->execute($insert(0, $literals));
            $plain = $read(0, self::PLAIN);
            self::session()->execute($insert(1, array_fill(0, count($types), '?')), ['arguments' => $plain]);

            self::assertStringNotContainsString('Cassandra\\', serialize($plain));
            self::assertSame(array_map(serialize(...), $read(0)), array_map(serialize(...), $read(1)));
        }

        return $plain;
    }
}
