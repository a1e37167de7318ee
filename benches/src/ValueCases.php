<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra;
use Cassandra\Session;
use Cassandra\Type;
use Closure;
use RuntimeException;

/** Work on values, in the API that this driver shares with the C extension. Each step checks its result. */
final class ValueCases
{
    private const COLUMNS = 200;

    private const ROWS = 50;

    private const UUID = '5f344f20-52a3-11e7-915b-5f4f349b532d';

    /**
     * Each case makes its step, and says how many values or operations one step is.
     *
     * @param Closure(): Session $connect
     * @return iterable<string, Closure(): array{Closure, int}>
     */
    public static function all(Closure $connect): iterable
    {
        foreach (self::scalars() as $type => $make) {
            yield from self::stored($connect, $type, $type, $make, 1);
        }
        foreach (['15kb' => 15_000, '1500kb' => 1_500_000, '15mb' => 15_000_000] as $name => $size) {
            yield from self::stored(
                $connect,
                "blob-{$name}",
                'blob',
                static fn() => new Cassandra\Blob(str_repeat('x', $size)),
                intdiv($size, 1000),
            );
        }
        foreach ([1000, 100_000] as $size) {
            foreach (self::collections($size) as $name => [$type, $make]) {
                yield from self::stored($connect, "{$name}-{$size}", "frozen<{$type}>", $make, $size);
                yield "build-{$name}-{$size}" => static fn() => [
                    static fn() => self::check(count($make()), $size),
                    $size,
                ];
            }
            yield "lookup-set-{$size}" => static fn() => self::lookups($size);
        }
        yield from self::stored(
            $connect,
            'vector-1536',
            'vector<float, 1536>',
            static fn() => array_fill(0, 1536, 0.5),
            1536,
        );
        foreach (self::scalars() as $type => $make) {
            if (!in_array($type, ['int', 'text', 'double', 'boolean'], true)) {
                yield 'new-' . self::shortName($type) => static fn() => self::repeated($make);
            }
        }
        yield 'new-random-uuid' => static fn() => self::repeated(static fn() => new Cassandra\Uuid());
        yield 'new-unique-timeuuid' => static fn() => self::repeated(static fn() => new Cassandra\Timeuuid());
        foreach (['bigint', 'varint', 'decimal', 'float'] as $type) {
            yield "arithmetic-{$type}" => static function () use ($type): array {
                $number = self::scalars()[$type]();

                return self::repeated(static fn() => $number->mul($number)->add($number)->sub($number));
            };
        }
        yield 'to-datetime' => static fn() => self::repeated(
            (new Cassandra\Timestamp(1_700_000_000, 5000))->toDateTime(...),
        );
        yield 'json' => static fn() => self::repeated(static fn() => json_encode(new Cassandra\Bigint(5)));
    }

    /** @return array<string, Closure> */
    private static function scalars(): array
    {
        return [
            'int' => static fn() => 123_456,
            'text' => static fn() => 'user123@example.com',
            'double' => static fn() => 0.5,
            'boolean' => static fn() => true,
            'tinyint' => static fn() => new Cassandra\Tinyint(7),
            'smallint' => static fn() => new Cassandra\Smallint(700),
            'bigint' => static fn() => new Cassandra\Bigint('1000000007'),
            'varint' => static fn() => new Cassandra\Varint('123456789012345678901234567890'),
            'decimal' => static fn() => new Cassandra\Decimal('1234.56'),
            'float' => static fn() => new Cassandra\Float(1.5),
            'blob' => static fn() => new Cassandra\Blob('0123456789abcdef'),
            'inet' => static fn() => new Cassandra\Inet('192.168.1.10'),
            'uuid' => static fn() => new Cassandra\Uuid(self::UUID),
            'timeuuid' => static fn() => new Cassandra\Timeuuid(1_700_000_000_000),
            'timestamp' => static fn() => new Cassandra\Timestamp(1_700_000_000, 5000),
            'date' => static fn() => new Cassandra\Date(1_700_000_000),
            'time' => static fn() => new Cassandra\Time(1_000_000_007),
            'duration' => static fn() => new Cassandra\Duration(1, 2, 3),
            'tuple<int, text>' => static fn() => Type::tuple(Type::int(), Type::text())->create(1, 'one'),
            'frozen<set<int>>' => static fn() => Type::set(Type::int())->create(3, 1, 2),
        ];
    }

    /** @return array<string, array{string, Closure}> */
    private static function collections(int $size): array
    {
        // In no order, so that a set has to be sorted.
        $numbers = array_map(static fn(int $index): int => ($index * 7919) % $size, range(1, $size));
        $entries = array_merge(...array_map(static fn(int $number): array => ["key{$number}", $number], $numbers));

        return [
            'list' => ['list<int>', static fn() => Type::collection(Type::int())->create(...$numbers)],
            'set' => ['set<int>', static fn() => Type::set(Type::int())->create(...$numbers)],
            'map' => ['map<text, int>', static fn() => Type::map(Type::text(), Type::int())->create(...$entries)],
        ];
    }

    /** Binding and reading one type: small values in rows of many columns, and large ones of `$units` one by one. */
    private static function stored(Closure $connect, string $name, string $type, Closure $make, int $units): iterable
    {
        $name = self::shortName($name);
        $table = strtr($name, '-', '_') . '_values';
        [$columns, $rows] = $units === 1
            ? [self::COLUMNS, self::ROWS]
            : [1, max(1, min(self::ROWS, intdiv(3000, $units)))];

        foreach (['bind', 'read'] as $direction) {
            yield "{$direction}-{$name}" => static function () use (
                $connect,
                $table,
                $type,
                $make,
                $columns,
                $rows,
                $units,
                $direction,
            ): array {
                $session = $connect();
                $names = array_map(static fn(int $index): string => "c{$index}", range(1, $columns));
                $definitions = implode(" {$type}, ", $names);
                $session->execute("CREATE TABLE IF NOT EXISTS {$table} (k int PRIMARY KEY, {$definitions} {$type})");
                $list = implode(', ', $names);
                $insert = $session->prepare(
                    "INSERT INTO {$table} ({$list}, k) VALUES (" . str_repeat('?, ', $columns) . '?)',
                );
                $select = $session->prepare("SELECT {$list} FROM {$table}");
                $values = array_fill(0, $columns, $make());
                $calls = array_map(static fn(int $key): array => ['arguments' => [...$values, $key]], range(1, $rows));
                $expected = $rows * self::sum([$values]);

                $bind = static function () use ($session, $insert, $calls): void {
                    foreach (array_map(static fn(array $call) => $session->executeAsync(
                        $insert,
                        $call,
                    ), $calls) as $future) {
                        $future->get();
                    }
                };
                $read = static fn() => self::check(self::sum($session->execute($select)), $expected);
                $bind();
                $read();

                return [$direction === 'bind' ? $bind : $read, $columns * $rows * $units];
            };
        }
    }

    /** Reads every value: a container's elements, a blob's bytes, and the string of anything else. */
    private static function sum(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            foreach ($row as $value) {
                if (is_iterable($value)) {
                    foreach ($value as $element) {
                        $sum += (int) $element + 1;
                    }
                    continue;
                }
                $sum += strlen($value instanceof Cassandra\Blob ? $value->toBinaryString() : (string) $value);
            }
        }

        return $sum;
    }

    private static function lookups(int $size): array
    {
        $set = self::collections($size)['set'][1]();
        $step = static function () use ($set, $size): void {
            for ($found = 0, $number = 0; $number < $size; $number++) {
                $found += (int) $set->has(2 * $number);
            }
            self::check($found, intdiv($size, 2));
        };

        return [$step, $size];
    }

    private static function repeated(Closure $operation): array
    {
        $step = static function () use ($operation): void {
            for ($done = 0, $round = 0; $round < 1000; $round++) {
                $done += (int) ($operation() !== null);
            }
            self::check($done, 1000);
        };

        return [$step, 1000];
    }

    private static function shortName(string $type): string
    {
        return preg_replace('/^(?:frozen<)?(\w+)<.*/', '$1', $type);
    }

    private static function check(int $result, int $expected): void
    {
        if ($result !== $expected) {
            throw new RuntimeException("The result is {$result}, not {$expected}");
        }
    }
}
