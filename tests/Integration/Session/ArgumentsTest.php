<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Bigint;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;
use stdClass;

/** How arguments find their markers. */
final class ArgumentsTest extends IntegrationTestCase
{
    private string $table;

    protected function setUp(): void
    {
        $this->table = self::createTable('k int PRIMARY KEY, a text, "A" text, b text');
    }

    public static function keys(): iterable
    {
        yield 'positions in any order' => [
            '(k, a, b) VALUES (?, ?, ?)',
            [2 => 'y', 0 => 1, 1 => 'x'],
            ['x', null, 'y'],
        ];
        yield 'a name for two markers' => ['(k, a, b) VALUES (:k, :v, :v)', ['v' => 'x', 'k' => 1], ['x', null, 'x']];
        yield 'column names, in any case' => ['(k, b) VALUES (?, ?)', ['K' => 1, 'B' => 'y'], [null, null, 'y']];
        yield 'names that differ in case' => [
            '(k, a, "A") VALUES (1, ?, ?)',
            ['A' => 'X', 'a' => 'x'],
            ['x', 'X', null],
        ];
        yield 'quoted names' => ['(k, a, "A") VALUES (1, ?, ?)', ['"a"' => 'x', '"A"' => 'X'], ['x', 'X', null]];
    }

    public function testValuesInPlaceOfTheOptionsAreRefusedAndNotLeftUnset(): void
    {
        $session = self::session();
        $update = "UPDATE {$this->table} SET b = ? WHERE k = 1";

        foreach ([$update, $session->prepare($update)] as $statement) {
            $call = static fn() => $session->execute($statement, ['x']);
            Expect::throws(InvalidQueryException::class, "values belong in the option 'arguments'", $call);
        }
        self::assertCount(0, $session->execute("SELECT b FROM {$this->table} /* ? */", ['unused']));
    }

    /** @dataProvider keys */
    public function testKeysChooseTheirMarkers(string $values, array $arguments, array $expected): void
    {
        $session = self::session();
        $cql = "INSERT INTO {$this->table} {$values}";

        // The types are unknown the first time, and known the second.
        foreach ([static fn() => $cql, static fn() => $cql, static fn() => $session->prepare($cql)] as $statement) {
            $session->execute("DELETE FROM {$this->table} WHERE k = 1");
            $session->execute($statement(), ['arguments' => $arguments]);
            self::assertSame($expected, $this->stored());
        }
    }

    public function testNullDeletesACellAndAMissingArgumentLeavesIt(): void
    {
        $session = self::session();
        $update = $session->prepare("UPDATE {$this->table} SET a = ?, b = ? WHERE k = ?");
        $session->execute($update, ['arguments' => ['x', 'y', 1]]);

        $session->execute($update, ['arguments' => [0 => null, 'k' => 1]]);

        self::assertSame([null, null, 'y'], $this->stored());
    }

    public function testProtocol3RefusesAMissingArgumentRatherThanDeleteItsCell(): void
    {
        $session = self::builder()->withProtocolVersion(3)->build()->connect(self::keyspace());
        $update = $session->prepare("UPDATE {$this->table} SET a = ? WHERE k = 1");
        $session->execute($update, ['arguments' => ['x']]);

        Expect::throws(
            InvalidArgumentException::class,
            'unset',
            static fn() => $session->execute($update),
            0x0100_0019,
        );
        self::assertSame(['x', null, null], $this->stored());
    }

    public static function misfits(): iterable
    {
        yield 'a misspelt name' => [['k' => 1, 'aa' => 'x'], '"aa"', 0x0100_0012];
        yield 'a name with a colon' => [['k' => 1, ':a' => 'x'], '":a"', 0x0100_0012];
        yield 'too many' => [[1, 'x', 'y'], 'Invalid amount of bind variables', 0x0100_000B];
        yield 'the wrong type' => [[1, new stdClass()], 'Cannot bind "a": expected text', 0x0100_000D];
        yield 'out of range' => [[4_294_967_301, 'x'], 'Cannot bind "k": expected int', 0x0100_000D];
    }

    /** @dataProvider misfits */
    public function testAMisfitIsNamedAndNothingIsWritten(array $arguments, string $message, int $code): void
    {
        $session = self::session();
        $cql = "INSERT INTO {$this->table} (k, a) VALUES (?, ?)";
        $options = ['arguments' => $arguments];

        foreach (['unknown', 'known'] as $_) {
            $future = $session->executeAsync($cql, $options);
            Expect::throws(InvalidQueryException::class, $message, $future->get(...), 0x0200_2200);
        }
        $prepared = $session->prepare($cql);
        $send = static fn() => $session->executeAsync($prepared, $options);
        Expect::throws(InvalidArgumentException::class, $message, $send, $code);
        self::createTable('k int PRIMARY KEY');
        Expect::throws(InvalidArgumentException::class, $message, $send, $code);

        self::assertCount(0, $session->execute("SELECT k FROM {$this->table}"));
    }

    public function testAStringTakesSurplusNamesButNeitherTooFewArgumentsNorMixedKeys(): void
    {
        $run = fn($arguments) => self::session()->execute("INSERT INTO {$this->table} (k, a) VALUES (?, ?)", [
            'arguments' => $arguments,
        ]);

        $unbound = 'Invalid amount of bind variables: there is no argument for "a"';
        Expect::throws(InvalidQueryException::class, $unbound, static fn() => $run([1]));
        Expect::throws(InvalidArgumentException::class, 'all named', static fn() => $run([1, 'a' => 'x']));
        Expect::throws(InvalidArgumentException::class, '0 to 1', static fn() => $run([1, 2 => 'x']), 0x0100_000B);
        $run(['k' => 1, 'a' => 'x', 'unused' => 'y']);

        self::assertSame(['x', null, null], $this->stored());
    }

    public function testInACqlStringAMarkerWithCapitalsTakesOnlyItsOwnSpelling(): void
    {
        $table = self::createTable('k int PRIMARY KEY, "fullName" text');
        $cql = "INSERT INTO {$table} (k, \"fullName\") VALUES (?, ?)";
        $run = static fn($statement, array $arguments) => self::session()
            ->execute($statement, ['arguments' => $arguments]);

        $run($cql, ['K' => 1, 'fullName' => 'x']);
        $run(self::session()->prepare($cql), ['k' => 2, 'fullname' => 'x']);
        $misspelt = static fn() => $run($cql, ['k' => 3, 'fullname' => 'x']);

        Expect::throws(InvalidQueryException::class, 'Invalid amount of bind variables', $misspelt);
        self::assertCount(2, self::session()->execute("SELECT k FROM {$table}"));
    }

    public function testArgumentsAreTakenAtTheCallAndThroughReferences(): void
    {
        $value = 'at the call';
        $arguments = [1, &$value];

        $future = self::session()->executeAsync("INSERT INTO {$this->table} (k, a) VALUES (?, ?)", [
            'arguments' => $arguments,
        ]);
        $value = 'later';
        $future->get();

        self::assertSame(['at the call', null, null], $this->stored());
    }

    public function testCallsWithOneTextShareOnePrepareAndKeepTheirOrder(): void
    {
        $proxy = new Proxy('return $opcode === 0x09 ? 0.05 : null;');
        $session = $proxy->builder()->build()->connect(self::keyspace());
        $cql = "UPDATE {$this->table} SET a = ? WHERE k = 1";

        $futures = array_map(static fn($n) => $session->executeAsync($cql, ['arguments' => ["{$n}"]]), range(1, 50));
        $futures[] = $session->executeAsync("UPDATE {$this->table} SET a = 'last' WHERE k = 1");
        array_map(static fn($future) => $future->get(), $futures);

        self::assertCount(1, $proxy->requests(Proxy::PREPARE));
        self::assertCount(50, $proxy->requests(Proxy::EXECUTE));
        self::assertSame(['last', null, null], $this->stored());
    }

    public function testTypesThatWereOnTheirWayDuringASchemaChangeAreAskedForAgain(): void
    {
        $proxy = new Proxy('static $seen = 0; return $opcode === 0x09 && $seen++ === 0 ? 3.0 : null;');
        $session = $proxy->builder()->build()->connect(self::keyspace());
        $future = $session->executeAsync("UPDATE {$this->table} SET a = ? WHERE k = 1", ['arguments' => ['x']]);

        $session->execute("ALTER TABLE {$this->table} ADD c int");
        $future->get();

        self::assertCount(2, $proxy->requests(Proxy::PREPARE));
    }

    public function testWithoutAutomaticPreparationValuesGoAsTheirOwnTypes(): void
    {
        $proxy = new Proxy();
        $session = $proxy->builder()->withAutoPrepare(false)->build()->connect(self::keyspace());
        $cql = "INSERT INTO {$this->table} (k, a) VALUES (:k, :a)";

        $session->execute($cql, ['arguments' => [1 => 'by position', 0 => 1]]);
        self::assertSame(['by position', null, null], $this->stored());
        $session->execute($cql, ['arguments' => ['a' => 'by name', '"k"' => 1]]);
        self::assertSame(['by name', null, null], $this->stored());

        $tooWide = static fn() => $session->execute($cql, ['arguments' => [new Bigint(1), 'x']]);
        Expect::throws(InvalidQueryException::class, '', $tooWide);
        self::assertSame([], $proxy->requests(Proxy::PREPARE));
    }

    /**
     * @testWith [4, true]
     *           [5, false]
     */
    public function testBytesAreNeverEncodedForTheTypesOfADroppedTable(int $version, bool $isPrepared): void
    {
        $table = self::createTable('k int PRIMARY KEY, v bigint');
        $cql = "INSERT INTO {$table} (k, v) VALUES (1, ?)";
        $ours = self::builder()
            ->withProtocolVersion($version)
            ->withPersistentSessions(false)
            ->build()
            ->connect(self::keyspace());
        $statement = $isPrepared ? $ours->prepare($cql) : $cql;
        $ours->execute($statement, ['arguments' => [5]]);

        self::runPhp(<<<PHP
            \$theirs = \$builder->withRequestTimeout(60)->build()->connect(\$keyspace);
            \$theirs->execute('DROP TABLE {$table}');
            \$theirs->execute('CREATE TABLE {$table} (k int PRIMARY KEY, v double)');
            \$theirs->prepare('{$cql}');
            PHP)->output();
        $ours->execute($statement, ['arguments' => [5]]);

        self::assertSame(['v' => 5.0], $ours->execute("SELECT v FROM {$table}")->first());
    }

    private function stored(): array
    {
        return array_values(self::session()->execute("SELECT a, \"A\", b FROM {$this->table} WHERE k = 1")->first());
    }
}
