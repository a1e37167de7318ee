<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Schema;

use Cassandra\Exception\RuntimeException;
use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Proxy;

final class FreshnessTest extends SchemaTestCase
{
    public function testOurOwnChangesShowAtOnceAndEarlierSnapshotsStayAsTheyWere(): void
    {
        $before = self::metadata();
        $table = self::createTable('k int PRIMARY KEY');
        $created = self::metadata();
        self::session()->executeAsync(self::session()->prepare("ALTER TABLE {$table} ADD v int"))->get();
        $altered = self::metadata();
        self::session()->execute("DROP TABLE {$table}");

        self::assertFalse(self::metadata()->table($table));
        self::assertFalse($before->table($table));
        self::assertSame(['k'], array_keys($created->table($table)->columns()));
        self::assertSame(['k', 'v'], array_keys($altered->table($table)->columns()));
    }

    public function testAnotherClientsChangeShows(): void
    {
        self::assertFalse(self::metadata()->table('theirs'));

        self::runPhp('$builder->build()->connect($keyspace)->execute("CREATE TABLE theirs (k int PRIMARY KEY)");')
            ->output();

        Expect::eventually(static fn() => self::metadata()->table('theirs') !== false, 'the table shows');
    }

    /** On a node of its own, where nobody else changes the schema. */
    public function testTheVersionCountsOnlyRealChanges(): void
    {
        $node = Node::start();
        $session = $node->builder()->withPersistentSessions(false)->build()->connect();
        self::assertSame([1, 1], [$session->schema()->version(), $session->schema()->version()]);

        $session->execute('CREATE KEYSPACE app WITH replication = ' . self::REPLICATION);
        self::assertSame(2, $session->schema()->version());
        $session->execute('CREATE KEYSPACE IF NOT EXISTS app WITH replication = ' . self::REPLICATION);
        self::assertSame(2, $session->schema()->version());
    }

    public function testTheSchemaIsReadOnFirstUseAndThenKept(): void
    {
        $proxy = new Proxy();
        $cluster = $proxy->builder()->withPersistentSessions(true)->build();
        $reads = static fn() => count($proxy->requests(Proxy::QUERY, 'system_schema.columns'));
        $session = $cluster->connect();
        self::assertSame(0, $reads());

        // Another run on the same server may change the schema at any time.
        Expect::eventually(static function () use ($cluster, $session, $reads): bool {
            $session->schema();
            $before = $reads();
            $cluster->connect()->schema();

            return $before > 0 && $reads() === $before;
        }, 'a second session finds the snapshot');
    }

    public function testASchemaOfMoreThanOnePageIsReadWhole(): void
    {
        $node = Node::start();
        $session = $node->builder()->withPersistentSessions(false)->build()->connect();
        $session->execute('CREATE KEYSPACE app WITH replication = ' . self::REPLICATION);
        $columns = implode(', ', array_map(static fn(int $n) => "c{$n} int", range(1, 499)));
        foreach (range(1, 12) as $n) {
            $session->execute("CREATE TABLE app.t{$n} (k int PRIMARY KEY, {$columns})");
        }

        $tables = array_values($session->schema()->keyspace('app')->tables());

        self::assertSame(array_fill(0, 12, 500), array_map(static fn($table) => count($table->columns()), $tables));
    }

    public function testWithMetadataOffKeyspacesHaveNoTables(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $keyspace = self::builder()
            ->withSchemaMetadata(false)
            ->build()
            ->connect()
            ->schema()
            ->keyspace(self::keyspace());

        self::assertSame([self::keyspace(), []], [$keyspace->name(), $keyspace->tables()]);
        self::assertArrayHasKey($table, self::metadata()->tables());
    }

    public function testASnapshotOutlivesItsSessionButAClosedSessionGivesNone(): void
    {
        $session = self::builder()->withPersistentSessions(false)->build()->connect();
        $schema = $session->schema();
        $session->close();

        self::assertSame('text', (string) $schema->keyspace('system')->table('local')->column('key')->type());
        $this->expectException(RuntimeException::class);
        $this->expectExceptionMessage('closed');
        $session->schema();
    }
}
