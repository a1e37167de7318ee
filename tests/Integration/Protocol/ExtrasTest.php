<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Protocol;

use Cassandra\BatchStatement;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Session;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\SecuredServer;
use Cassandra\Tests\Support\SecuredTestCase;

/**
 * What travels beside a result: its columns' description, warnings, a trace's id and custom payloads.
 *
 * @group secured
 */
final class ExtrasTest extends SecuredTestCase
{
    /**
     * @testWith [4]
     *           [5]
     */
    public function testAColumnThatAnotherClientAddsShiftsNoValue(int $version): void
    {
        $table = self::createTable('k int PRIMARY KEY, m text, z int');
        // Events are lost on the way, so that only the answer can tell of the change.
        $relay = SecuredServer::get()->relay(
            '$link->isControl = ($link->isControl ?? false) || str_contains($bytes, "SCHEMA_CHANGE");
            return $link->isControl && !$fromClient && str_contains($bytes, "UPDATED") ? "" : null;',
        );
        $builder = $relay->redirect(SecuredServer::get()->plainBuilder())->withProtocolVersion($version);
        $session = $builder->build()->connect(self::keyspace());
        $session->execute("INSERT INTO {$table} (k, m, z) VALUES (1, 'm', 26)");
        $select = $session->prepare($cql = "SELECT * FROM {$table}");
        self::assertSame(['k' => 1, 'm' => 'm', 'z' => 26], $session->execute($select)->first());

        self::session()->execute("ALTER TABLE {$table} ADD a text");
        self::session()->execute("UPDATE {$table} SET a = 'a' WHERE k = 1");
        self::session()->prepare($cql);

        $expected = ['k' => 1, 'a' => 'a', 'm' => 'm', 'z' => 26];
        self::assertSame([$expected, $expected], [
            $session->execute($select)->first(),
            $session->execute($select)->first(),
        ]);
    }

    /**
     * @testWith [4, 3]
     *           [5, 0]
     */
    public function testColumnsAreLeftOutOnlyWhereAChangeWouldBeReported(int $version, int $described): void
    {
        $relay = SecuredServer::get()->relay();
        $session = $relay
            ->redirect(SecuredServer::get()->plainBuilder())
            ->withProtocolVersion($version)
            ->build()
            ->connect();
        $select = $session->prepare('SELECT key AS remarkable FROM system.local');
        $count = static fn() => substr_count(implode('', array_column($relay->traffic(), 'server')), 'remarkable');
        $before = $count();

        foreach (range(1, 3) as $_) {
            self::assertSame(['remarkable' => 'local'], $session->execute($select)->first());
        }

        self::assertSame($described, $count() - $before);
    }

    /**
     * @testWith [3, []]
     *           [4, ["Aggregation query used without partition key"]]
     *           [5, ["Aggregation query used without partition key"]]
     */
    public function testWarningsComeWithTheRows(int $version, array $expected): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $session = self::connect($version);

        $rows = $session->execute("SELECT count(*) FROM {$table}");

        self::assertSame($expected, array_map(static fn($text) => substr($text, 0, 44), $rows->warnings()));
        self::assertSame('0', (string) $rows[0]['count']);
        self::assertSame([], $session->execute("SELECT k FROM {$table} WHERE k = ?", ['arguments' => [1]])->warnings());
    }

    /**
     * @testWith [3]
     *           [4]
     *           [5]
     */
    public function testATracedRequestGivesTheKeyOfItsTrace(int $version): void
    {
        self::needsRealCassandra('tracing');
        $table = self::createTable('k int PRIMARY KEY');
        $session = self::connect($version);
        $batch = new BatchStatement();
        $batch->add("INSERT INTO {$table} (k) VALUES (1)");
        $count = "SELECT count(*) FROM {$table}";

        foreach ([
            'batch of' => $batch,
            'CQL3 query' => $count,
            'prepared query' => $session->prepare($count),
        ] as $kind => $statement) {
            $id = $session->execute($statement, ['tracing' => true])->traceId();
            $trace =
                static fn() => $session->execute('SELECT request FROM system_traces.sessions WHERE session_id = ?', ['arguments' => [
                    $id,
                ]]);
            Expect::eventually(static fn() => str_contains(
                $trace()->first()['request'] ?? '',
                $kind,
            ), 'the trace is written');
        }
        self::assertNull($session->execute($count)->traceId());
    }

    /**
     * @testWith [4]
     *           [5]
     */
    public function testAServerTakesARequestWithACustomPayload(int $version): void
    {
        $options = ['arguments' => ['local'], 'custom_payload' => ['tenant' => "a\0b", 'empty' => null]];

        $rows = self::connect($version)->execute('SELECT key FROM system.local WHERE key = ?', $options);

        self::assertSame([['key' => 'local'], []], [$rows->first(), $rows->customPayload()]);
    }

    public function testVersion3RefusesACustomPayload(): void
    {
        $send = static fn() => self::connect(3)
            ->execute('SELECT key FROM system.local', ['custom_payload' => ['a' => 'b']]);

        Expect::throws(InvalidArgumentException::class, 'version 3 has no custom payload', $send);
    }

    public function testAllExtrasAreReadFromOneAnswer(): void
    {
        // Cassandra's own query handler sends no payload, so the relay answers, with the one that it was sent.
        $relay = SecuredServer::get()->relay(<<<'PHP'
            if (!str_contains($bytes, 'tenant')) { return null; }
            $body = hex2bin('d2177dd0eaa211dea572001b779c76e3') . "\0\1\0\4mind" . substr($bytes, 9, 28) . "\0\0\0\1";
            $link->reply = "\x84" . chr(ord($bytes[1]) | 0x08) . substr($bytes, 2, 2) . pack('CN', 8, strlen($body)) . $body;
            return '';
            PHP);
        $session = $relay->redirect(SecuredServer::get()->plainBuilder())->withProtocolVersion(4)->build()->connect();
        $payload = ['tenant' => "a\0b", 'empty' => null];

        $rows = $session->execute('SELECT key FROM system.local', ['tracing' => true, 'custom_payload' => $payload]);

        self::assertSame('d2177dd0-eaa2-11de-a572-001b779c76e3', (string) $rows->traceId());
        self::assertSame([['mind'], $payload], [$rows->warnings(), $rows->customPayload()]);
    }

    private static function connect(int $version): Session
    {
        return self::builder()
            ->withProtocolVersion($version)
            ->withCompression('lz4')
            ->build()
            ->connect(self::keyspace());
    }
}
