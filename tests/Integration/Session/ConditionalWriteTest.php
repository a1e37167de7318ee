<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Tests\Support\IntegrationTestCase;

final class ConditionalWriteTest extends IntegrationTestCase
{
    public function testAConditionalUpdateRightAfterAnInsertIsNeverLost(): void
    {
        $session = self::session();
        $table = self::createTable('k int PRIMARY KEY, v text');
        $insert = $session->prepare("INSERT INTO {$table} (k, v) VALUES (?, 'inserted')");
        $update = $session->prepare("UPDATE {$table} SET v = 'updated' WHERE k = ? IF EXISTS");

        for ($k = 0; $k < 1000; ++$k) {
            $options = ['arguments' => [$k]];
            $session->execute($insert, $options);
            $result = $k % 2 ? $session->execute($update, $options) : $session->executeAsync($update, $options)->get();
            self::assertSame(['[applied]' => true], $result->first());
        }

        $values = array_column(iterator_to_array($session->execute("SELECT v FROM {$table}")), 'v');
        self::assertSame(['updated' => 1000], array_count_values($values));
    }

    public function testAConditionalWritesColumnsFollowEachAnswer(): void
    {
        $session = self::session();
        $table = self::createTable('k int PRIMARY KEY, v text');
        $insert = $session->prepare("INSERT INTO {$table} (k, v) VALUES (?, 'first') IF NOT EXISTS");
        $run = static fn(int $k) => $session->execute($insert, ['arguments' => [$k]])->first();

        self::assertSame(['[applied]' => true], $run(1));
        self::assertSame(['[applied]' => false, 'k' => 1, 'v' => 'first'], $run(1));
        self::assertSame(['[applied]' => true], $run(2));
    }

    public function testOnlyARefusedConditionalWriteWasNotApplied(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v boolean');
        $insert = "INSERT INTO {$table} (k, v) VALUES (0, false)";

        self::assertSame(
            [true, false, false, true, true],
            array_map(static fn(string $cql): bool => self::session()->execute($cql)->wasApplied(), [
                "{$insert} IF NOT EXISTS",
                "{$insert} IF NOT EXISTS",
                "BEGIN BATCH {$insert} IF NOT EXISTS APPLY BATCH",
                $insert,
                "SELECT v FROM {$table}",
            ]),
        );
    }
}
