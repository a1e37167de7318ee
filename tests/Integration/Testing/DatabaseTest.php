<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Testing;

use Cassandra;
use Cassandra\Testing\Database;
use Cassandra\Testing\UsesCassandra;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Server;
use InvalidArgumentException;
use PHPUnit\Framework\TestCase;
use RuntimeException;

final class DatabaseTest extends TestCase
{
    use UsesCassandra;

    private const FILES = [__DIR__ . '/../../data/kit/schema.cql', __DIR__ . '/../../data/kit/fixtures.cql'];

    public static function changes(): array
    {
        return [
            ['DELETE FROM notes WHERE k = 1'],
            ['UPDATE counts SET n = n + 1 WHERE k = 1'],
            ['USE system'],
            ['ALTER TABLE notes DROP body'],
            ["INSERT INTO notes (k, body) VALUES (4, 'd')"],
        ];
    }

    /** @dataProvider changes */
    public function testEachTestStartsWithJustTheFixtures(string $change): void
    {
        $session = $this->cassandra(...self::FILES)->session();

        $notes = array_column(iterator_to_array($session->execute('SELECT * FROM notes')), 'body', 'k');
        self::assertEquals([1 => "it's; from other.items -- no comment", 2 => "a; 'b'", 3 => 'c'], $notes);
        self::assertSame(5, $session->execute('SELECT n FROM counts')->first()['n']->toInt());
        $session->execute($change, ['timeout' => 60]);
    }

    public function testLaterCallsInATestKeepItsData(): void
    {
        $this->cassandra(...self::FILES)->session()->execute('INSERT INTO items (k) VALUES (1)');

        self::assertCount(1, $this->cassandra(...self::FILES)->session()->execute('SELECT * FROM items'));
    }

    public function testAFileMayNotReachBeyondItsKeyspace(): void
    {
        $outside = [
            'USE other',
            'drop keyspace other',
            'TRUNCATE "Other" . items',
            'BEGIN BATCH DELETE FROM other.items WHERE k = 1; APPLY BATCH',
            'DROP TABLE IF EXISTS/**/other.items',
        ];
        foreach ($outside as $cql) {
            Expect::throws(InvalidArgumentException::class, ':2: the kit makes a keyspace', static fn() => self::load(
                "-- First\n{$cql};",
            ));
        }
    }

    public function testAFailingStatementIsNamedByItsLine(): void
    {
        $cql = "\u{FEFF}CREATE TABLE t (k int PRIMARY KEY);\r\n\r\nINSERT INTO nothing (k) VALUES (1);\r\n";

        Expect::throws(RuntimeException::class, ':3: ', static fn() => self::load($cql));
        Expect::throws(
            InvalidArgumentException::class,
            'Cannot read missing.cql from the working directory',
            static fn() => Database::fresh('missing.cql'),
        );
    }

    /**
     * @testWith ["\n"]
     *           ["\r\n"]
     *           ["\r"]
     */
    public function testACommentEndsWithItsLine(string $end): void
    {
        $cql = "-- One{$end}// Two{$end}INSERT INTO nothing (k) VALUES (1);{$end}";

        Expect::throws(RuntimeException::class, ':3: table nothing', static fn() => self::load($cql));
    }

    public function testAnApplicationFindsTheKeyspaceByItsUrl(): void
    {
        $session = Cassandra::cluster()->withUrl($this->cassandra(...self::FILES)->url())->build()->connect();

        self::assertCount(3, $session->execute('SELECT * FROM notes'));
    }

    public function testAPhpWithoutTheExtensionIsToldSo(): void
    {
        $file = var_export((new \ReflectionClass(Database::class))->getFileName(), true);

        $process = Process::run([PHP_BINARY, '-n', '-r', "require {$file}; " . Database::class . '::fresh();']);

        self::assertStringContainsString('The cassandra extension is not loaded', $process->stdout);
    }

    public function testOnAnotherServerTheKeyspaceIsDroppedAndFaultsSkipTheTest(): void
    {
        $server = Server::get();
        $code = Process::loadKit() . <<<'PHP'
            class Assert { static function markTestSkipped($reason) { exit(" {$reason}"); } }
            class_alias('Assert', 'PHPUnit\Framework\Assert');
            $database = Cassandra\Testing\Database::fresh(nodes: 3);
            $database->session()->execute('CREATE TABLE t (k int PRIMARY KEY)', ['timeout' => 60]);
            echo $database->keyspace;
            $database->cluster();
            PHP;

        $output = Process::php($code, environment: [
            'CASSANDRA_TEST_HOST' => "{$server->host}:{$server->port}",
        ])->output();

        self::assertMatchesRegularExpression(
            '/^test_\w+ This test controls the nodes .* CASSANDRA_TEST_HOST/',
            $output,
        );
        $find = "SELECT * FROM system_schema.keyspaces WHERE keyspace_name = '" . strtok($output, ' ') . "'";
        self::assertCount(0, $server->builder()->build()->connect()->execute($find));
    }

    private static function load(string $cql): void
    {
        $file = tmpfile();
        fwrite($file, $cql);
        Database::fresh(stream_get_meta_data($file)['uri']);
    }
}
