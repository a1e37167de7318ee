<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Values;

use Cassandra;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\RandomValues;
use Cassandra\Type;

/** Each type, written as a bound value and as a CQL literal, reads back equal. */
final class RoundTripTest extends IntegrationTestCase
{
    public function testEveryScalarType(): void
    {
        $names = 'ascii bigint blob boolean date decimal double duration float inet int smallint time timestamp timeuuid tinyint uuid varchar varint';
        $this->check(
            new RandomValues(1),
            array_map(static fn(string $name): Type => Type::$name(), explode(' ', $names)),
            40,
        );
    }

    public function testNestedTypes(): void
    {
        $random = new RandomValues(2);
        $this->check(
            $random,
            array_map(static fn(int $round): Type => $random->type(1 + ($round % 3), false), range(1, 40)),
            12,
        );
    }

    public function testUserTypes(): void
    {
        self::session()->execute('CREATE TYPE leaf (a varint, b frozen<set<text>>)');
        self::session()->execute('CREATE TYPE branch (a frozen<leaf>, b frozen<map<frozen<leaf>, uuid>>)');
        $leaf = Type::userType('a', Type::varint(), 'b', Type::set(Type::varchar()))->withName('leaf');
        $branch = Type::userType('a', $leaf, 'b', Type::map($leaf, Type::uuid()))->withName('branch');
        $row = $this->check(new RandomValues(3), [$branch, Type::set($leaf)], 30);
        self::assertSame(self::keyspace() . '.branch', (string) $row['c0']->type());
    }

    public function testCollectionsThatAreNotFrozen(): void
    {
        $table = self::createTable('k int PRIMARY KEY, l list<int>, s set<text>, m map<int, text>');
        $insert = self::session()->prepare("INSERT INTO {$table} (k, l, s, m) VALUES (0, ?, ?, ?)");
        $read = static fn(): array => self::session()->execute("SELECT l, s, m FROM {$table}")->first();

        self::session()->execute($insert, ['arguments' => [[2, 1], ['b', 'a'], [2 => 'x', 1 => 'y']]]);
        ['l' => $list, 's' => $set, 'm' => $map] = $read();
        self::assertSame([[2, 1], ['a', 'b'], [1 => 'y', 2 => 'x']], [
            $list->values(),
            $set->values(),
            iterator_to_array($map),
        ]);
        self::assertSame(['set<varchar>', true, 'x'], [(string) $set->type(), $set->has('b'), $map[2]]);

        self::session()->execute($insert, ['arguments' => [[], new Cassandra\Set('text'), null]]);
        self::assertSame(['l' => null, 's' => null, 'm' => null], $read());
    }

    public function testCounters(): void
    {
        $table = self::createTable('k int PRIMARY KEY, n counter');
        self::session()->execute("UPDATE {$table} SET n = n + 1 WHERE k = 0");
        foreach ([new Cassandra\Bigint(2 ** 40), 2] as $step) {
            self::session()->execute("UPDATE {$table} SET n = n + ? WHERE k = 0", ['arguments' => [$step]]);
        }
        self::assertEquals(
            new Cassandra\Bigint(2 ** 40 + 3),
            self::session()->execute("SELECT n FROM {$table}")[0]['n'],
        );
    }

    public function testVectorsAreArrays(): void
    {
        $table = self::createTable('k int PRIMARY KEY, f vector<float, 2>, s vector<smallint, 2>, t vector<text, 2>');
        $long = str_repeat('x', 300);
        self::session()->execute("INSERT INTO {$table} (k, f, s, t) VALUES (0, [0.5, -2], [1, 2], ['', '{$long}'])");
        self::session()->execute("INSERT INTO {$table} (k, f, s, t) VALUES (1, ?, ?, ?)", [
            'arguments' => [[0.5, -2], [1, 2], ['', $long]],
        ]);
        $rows = self::session()->execute("SELECT f, s, t FROM {$table}");
        self::assertCount(2, $rows);
        foreach ($rows as $row) {
            self::assertSame([[0.5, -2.0], ['', $long]], [$row['f'], $row['t']]);
            self::assertEquals([new Cassandra\Smallint(1), new Cassandra\Smallint(2)], $row['s']);
        }
    }

    public function testACustomTypeIsItsBytes(): void
    {
        $table = self::createTable("k int PRIMARY KEY, v 'org.apache.cassandra.db.marshal.LexicalUUIDType'");
        $bytes = new Cassandra\Blob('0123456789abcdef');
        self::session()
            ->execute(self::session()->prepare("INSERT INTO {$table} (k, v) VALUES (0, ?)"), ['arguments' => [$bytes]]);
        self::assertEquals($bytes, self::session()->execute("SELECT v FROM {$table}")[0]['v']);
    }

    public function testAValueOfNoBytesIsNullUnlessItIsAStringOrBlob(): void
    {
        $table = self::createTable('k int PRIMARY KEY, b blob, d decimal, i int, t text, u uuid');
        self::session()
            ->execute(
                "INSERT INTO {$table} (k, b, d, i, t, u) VALUES (7, 0x, blobAsDecimal(0x), blobAsInt(0x), '', blobAsUuid(0x))",
            );
        $row = self::session()->execute("SELECT * FROM {$table}")->first();
        self::assertSame([7, '0x', null, null, '', null], [
            $row['k'],
            (string) $row['b'],
            $row['d'],
            $row['i'],
            $row['t'],
            $row['u'],
        ]);
    }

    public function testAStoredDecimalWithAHugeExponentIsReadAndRefusesArithmetic(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v decimal');
        self::session()->execute("INSERT INTO {$table} (k, v) VALUES (0, blobAsDecimal(0xc465360001))");
        $huge = self::session()->execute("SELECT v FROM {$table}")[0]['v'];
        self::assertSame(['1E+1000000000', true, 1], [
            (string) $huge,
            $huge > 1,
            count(Type::set(Type::decimal())->create($huge)),
        ]);
        foreach ([
            static fn() => $huge->add(new Cassandra\Decimal(1)),
            $huge->toInt(...),
            $huge->toDouble(...),
        ] as $call) {
            Expect::throws(Cassandra\Exception\RangeException::class, '', $call);
        }
    }

    /**
     * Writes random rows in each way that there is, and returns the last one read.
     *
     * @param list<Type> $types
     * @return array<string, mixed>
     */
    private function check(RandomValues $random, array $types, int $rounds): array
    {
        $columns = array_map(static fn(int $index): string => "c{$index}", array_keys($types));
        $definitions = array_map(
            static fn(string $column, Type $type): string => "{$column} " . RandomValues::cql($type),
            $columns,
            $types,
        );
        $table = self::createTable('k int PRIMARY KEY, ' . implode(', ', $definitions));
        $insert = static fn(array $values): string => (
            "INSERT INTO {$table} (k, " . implode(', ', $columns) . ') VALUES (' . implode(', ', $values) . ')'
        );
        $markers = $insert(array_fill(0, count($types) + 1, '?'));
        $inferring = self::builder()->withAutoPrepare(false)->build()->connect(self::keyspace());

        $key = 0;
        foreach (range(1, $rounds) as $_) {
            $values = array_map($random->value(...), $types);
            foreach ([
                'literal' => static fn(array $row) => self::session()
                    ->execute($insert(array_map(RandomValues::literal(...), $row))),
                // The first of these is encoded on the driver's thread, once the types are known.
                'async' => static fn(array $row) => self::session()
                    ->executeAsync($markers, ['arguments' => $row])
                    ->get(),
                'prepared' => static fn(array $row) => self::session()->execute(self::session()->prepare($markers), [
                    'arguments' => $row,
                ]),
                'inferred' => static fn(array $row) => $inferring->execute($markers, ['arguments' => $row]),
            ] as $way => $write) {
                $write([++$key, ...$values]);
                $row = self::session()->execute("SELECT * FROM {$table} WHERE k = {$key}")->first();
                foreach ($values as $index => $value) {
                    $what = "{$way} {$types[$index]}: " . RandomValues::literal($value);
                    self::assertTrue($value == $row["c{$index}"], $what);
                    self::assertSame(print_r($value, true), print_r($row["c{$index}"], true), $what);
                }
            }
        }

        return $row;
    }
}
