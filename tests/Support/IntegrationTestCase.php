<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra\Cluster\Builder;
use Cassandra\Session;
use PHPUnit\Framework\TestCase;

/** A test that runs on any server. Its class has a keyspace of its own, made on first use. */
abstract class IntegrationTestCase extends TestCase
{
    protected const REPLICATION = "{'class': 'SimpleStrategy', 'replication_factor': 1}";

    private static ?string $keyspace = null;

    private static ?Session $session = null;

    private static int $tables = 0;

    public static function tearDownAfterClass(): void
    {
        $keyspace = self::$keyspace;
        self::$keyspace = null;
        self::$session = null;
        if ($keyspace !== null) {
            self::dropKeyspace($keyspace);
        }
    }

    /** A new builder that points at the server under test. */
    protected static function builder(): Builder
    {
        return Server::get()->builder();
    }

    /** The class's shared session, in its keyspace. A test that runs USE or close() connects its own. */
    protected static function session(): Session
    {
        return self::$session ??= static::builder()->withRequestTimeout(60)->build()->connect(self::keyspace());
    }

    protected static function keyspace(): string
    {
        if (self::$keyspace === null) {
            $name = self::uniqueName();
            self::administer("CREATE KEYSPACE {$name} WITH replication = " . self::REPLICATION);
            self::$keyspace = $name;
        }

        return self::$keyspace;
    }

    /** Creates a table in the class's keyspace and returns its name: `createTable('k int PRIMARY KEY, v text')`. */
    protected static function createTable(string $columns, string $options = ''): string
    {
        $name = 't' . ++self::$tables;
        self::session()->execute("CREATE TABLE {$name} ({$columns}) {$options}");

        return $name;
    }

    /** A keyspace name that no other test, and no other run on the same server, uses. */
    protected static function uniqueName(): string
    {
        return 'test_' . bin2hex(random_bytes(6));
    }

    protected static function dropKeyspace(string $name): void
    {
        self::administer("DROP KEYSPACE IF EXISTS {$name}");
    }

    /**
     * Runs PHP code in a process of its own, in which `$builder` points at the server under test
     * and `$keyspace` names the class's keyspace.
     *
     * @param array<string, string> $ini
     */
    protected static function runPhp(string $code, array $ini = []): Process
    {
        $server = Server::get();
        $prelude = sprintf(
            '$builder = Cassandra::cluster()->withContactPoints(%s)->withPort(%d); $keyspace = %s;',
            var_export($server->host, true),
            $server->port,
            var_export(self::keyspace(), true),
        );

        return Process::php($prelude . $code, $ini);
    }

    private static function administer(string $cql): void
    {
        static::builder()->build()->connect()->execute($cql, ['timeout' => 60]);
    }
}
