<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Schema;

use Cassandra\Column;
use Cassandra\DefaultTable;
use Cassandra\Type;

final class TableTest extends SchemaTestCase
{
    public function testKeyColumnsComeFirstInTheirDeclaredOrder(): void
    {
        $table = self::table(
            'z int, y text, x int, w timeuuid, b int, a int STATIC, c int, PRIMARY KEY ((z, y), x, w)',
            'WITH CLUSTERING ORDER BY (x DESC, w ASC)',
        );

        self::assertSame(['z', 'y', 'x', 'w', 'a', 'b', 'c'], array_keys($table->columns()));
        self::assertSame(['z', 'y'], self::names($table->partitionKey()));
        self::assertSame(['x', 'w'], self::names($table->clusteringKey()));
        self::assertSame(['z', 'y', 'x', 'w'], self::names($table->primaryKey()));
        self::assertSame(['desc', 'asc'], $table->clusteringOrder());
        self::assertSame(['a'], array_keys(array_filter($table->columns(), static fn(Column $c) => $c->isStatic())));
        self::assertSame(['x'], array_keys(array_filter($table->columns(), static fn(Column $c) => $c->isReversed())));
        self::assertNull($table->column('b')->indexName());
        self::assertNull($table->column('b')->indexOptions());
    }

    public function testLookupsUseTheStoredName(): void
    {
        $table = self::table('Id int PRIMARY KEY, "Full ""Name""" text, "7" int');

        self::assertSame('id', $table->column('id')->name());
        self::assertSame('Full "Name"', $table->column('Full "Name"')->name());
        self::assertSame('7', $table->columns()[7]->name());
        self::assertFalse($table->column('Id'));
        self::assertFalse($table->column("id\xff"));
        self::assertFalse($table->index('none'));
        self::assertFalse($table->materializedView('none'));
        self::assertSame([[], []], [$table->indexes(), $table->materializedViews()]);
    }

    public function testTypesPrintAsTextWithoutFrozenAndCompareWithStrings(): void
    {
        $table = self::table('k varchar PRIMARY KEY, m map<varchar, frozen<list<text>>>, f frozen<set<int>>, t tuple<int, text>,
            d duration, v vector<float, 3>');

        self::assertSame(
            [
                'k' => 'text',
                'd' => 'duration',
                'f' => 'set<int>',
                'm' => 'map<text, list<text>>',
                't' => 'tuple<int, text>',
                'v' => 'vector<float, 3>',
            ],
            array_map(static fn(Column $column) => (string) $column->type(), $table->columns()),
        );
        self::assertSame(
            ['f', 't'],
            array_keys(array_filter($table->columns(), static fn(Column $c) => $c->isFrozen())),
        );
        self::assertTrue($table->column('k')->type() == 'text');
        self::assertTrue($table->column('f')->type() == Type::set(Type::int()));
    }

    public function testACustomTypeIsNamedByItsClass(): void
    {
        $class = 'org.apache.cassandra.db.marshal.LexicalUUIDType';
        self::executeOrSkip("CREATE TABLE custom_values (k int PRIMARY KEY, v '{$class}')");

        $type = self::metadata()->table('custom_values')->column('v')->type();

        self::assertInstanceOf(Type\Custom::class, $type);
        self::assertSame($class, $type->name());
    }

    public function testCompactTablesShowOnlyTheirDeclaredColumns(): void
    {
        $plain = self::table('k int PRIMARY KEY, v int', 'WITH COMPACT STORAGE');
        $allKey = self::table('k int, c int, PRIMARY KEY (k, c)', 'WITH COMPACT STORAGE');

        self::assertSame(['k', 'v'], array_keys($plain->columns()));
        self::assertFalse($plain->column('v')->isStatic());
        self::assertSame(['k', 'c'], array_keys($allKey->columns()));
    }

    public function testEveryOptionIsRead(): void
    {
        $table = self::table('k int PRIMARY KEY', <<<'CQL'
            WITH comment = 'Orders' AND gc_grace_seconds = 60 AND default_time_to_live = 3600
            AND bloom_filter_fp_chance = 0.25 AND memtable_flush_period_in_ms = 120000 AND speculative_retry = 'ALWAYS'
            AND min_index_interval = 64 AND max_index_interval = 512
            AND caching = {'keys': 'NONE', 'rows_per_partition': '10'}
            AND compaction = {'class': 'LeveledCompactionStrategy', 'sstable_size_in_mb': '100'}
            AND compression = {'class': 'DeflateCompressor', 'chunk_length_in_kb': '32'}
            CQL);

        self::assertSame(['Orders', 60, 3600, 0.25, 120000, 'ALWAYS', 64, 512, 0.0, 0.0], [
            $table->comment(),
            $table->gcGraceSeconds(),
            $table->defaultTTL(),
            $table->bloomFilterFPChance(),
            $table->memtableFlushPeriodMs(),
            $table->speculativeRetry(),
            $table->minIndexInterval(),
            $table->maxIndexInterval(),
            $table->readRepairChance(),
            $table->localReadRepairChance(),
        ]);
        self::assertSame(['keys' => 'NONE', 'rows_per_partition' => '10'], iterator_to_array($table->caching()));
        self::assertSame(
            'org.apache.cassandra.db.compaction.LeveledCompactionStrategy',
            $table->compactionStrategyClassName(),
        );
        self::assertSame('100', $table->compactionStrategyOptions()['sstable_size_in_mb']);
        self::assertFalse($table->compactionStrategyOptions()->has('class'));
        self::assertSame(
            ['chunk_length_in_kb' => '32', 'class' => 'org.apache.cassandra.io.compress.DeflateCompressor'],
            iterator_to_array($table->compressionParameters()),
        );
    }

    public function testOptionsAreTheTablesRowOfTheSchema(): void
    {
        $table = self::table('k int PRIMARY KEY');
        $row = self::session()
            ->execute('SELECT * FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?', [
                'arguments' => [self::keyspace(), $table->name()],
            ])
            ->first();

        self::assertEquals($row, $table->options());
        self::assertSame($row['crc_check_chance'], $table->option('crc_check_chance'));
        self::assertSame([false, false, false, false], [
            $table->option('none'),
            $table->indexInterval(),
            $table->populateIOCacheOnFlush(),
            $table->replicateOnWrite(),
        ]);
    }

    public function testIndexesAreDescribed(): void
    {
        $name = self::createTable('k int PRIMARY KEY, v int, m map<text, int>');
        self::session()->execute("CREATE INDEX by_key ON {$name} (KEYS(m))");
        self::session()->execute("CREATE CUSTOM INDEX by_value ON {$name} (v) USING 'StorageAttachedIndex'");

        $table = self::metadata()->table($name);
        $describe = static fn($index) => [
            $index->name(),
            $index->kind(),
            $index->target(),
            $index->isCustom(),
            $index->className(),
        ];

        self::assertSame(
            [
                'by_key' => ['by_key', 'composites', 'keys(m)', false, false],
                'by_value' => ['by_value', 'custom', 'v', true, 'StorageAttachedIndex'],
            ],
            array_map($describe, $table->indexes()),
        );
        self::assertSame(['target' => 'keys(m)'], $table->index('by_key')->options());
        self::assertSame('keys(m)', $table->index('by_key')->option('target'));
        self::assertFalse($table->index('by_key')->option('none'));
    }

    public function testAViewKnowsItsBaseTableAndTheReverse(): void
    {
        $base = self::createTable('k int PRIMARY KEY, email text, age int');
        $other = self::createTable('k int PRIMARY KEY');
        self::executeOrSkip("CREATE MATERIALIZED VIEW by_email AS SELECT email, k FROM {$base}
            WHERE email IS NOT NULL AND k IS NOT NULL PRIMARY KEY (email, k)
            WITH CLUSTERING ORDER BY (k DESC) AND comment = 'A view'");

        $keyspace = self::metadata();
        $view = $keyspace->materializedView('by_email');

        self::assertSame(['by_email', 'A view', ['desc']], [$view->name(), $view->comment(), $view->clusteringOrder()]);
        self::assertSame(['email', 'k'], array_keys($view->columns()));
        self::assertTrue($view->baseTable() == $keyspace->table($base));
        self::assertTrue($view == $keyspace->table($base)->materializedView('by_email'));
        self::assertSame(['by_email'], array_keys($keyspace->materializedViews()));
        self::assertSame(['by_email'], array_keys($keyspace->table($base)->materializedViews()));
        self::assertSame([], $keyspace->table($other)->materializedViews());
        self::assertFalse($keyspace->table($other)->materializedView('by_email'));
        self::assertFalse($keyspace->table('by_email'));
    }

    public function testTablesAreEqualOnlyWhileTheyAreTheSame(): void
    {
        $first = self::table('k int PRIMARY KEY');
        $second = self::table('k int PRIMARY KEY');

        self::assertFalse($first == $second);
        self::assertTrue($first == self::metadata()->table($first->name()));

        self::session()->execute("ALTER TABLE {$first->name()} ADD v int");

        self::assertFalse($first == self::metadata()->table($first->name()));
    }

    private static function table(string $columns, string $options = ''): DefaultTable
    {
        $name = self::createTable($columns, $options);

        return self::metadata()->table($name);
    }

    private static function names(array $columns): array
    {
        return array_map(static fn(Column $column) => $column->name(), $columns);
    }
}
