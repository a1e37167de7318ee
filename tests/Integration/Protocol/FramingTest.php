<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Protocol;

use Cassandra\BatchStatement;
use Cassandra\Blob;
use Cassandra\Cluster\Builder;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Exception\TimeoutException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Relay;
use Cassandra\Tests\Support\SecuredServer;
use Cassandra\Tests\Support\SecuredTestCase;

/**
 * Each protocol version with each compression that it has, behind a password and TLS.
 *
 * @group secured
 */
final class FramingTest extends SecuredTestCase
{
    private const SEGMENT = 131_071;

    private static string $table;

    public static function setUpBeforeClass(): void
    {
        self::$table = self::createTable('p text, k int, v blob, PRIMARY KEY (p, k)');
    }

    public static function framings(): iterable
    {
        foreach ([3 => ['lz4', 'snappy'], 4 => ['lz4', 'snappy'], 5 => ['lz4']] as $version => $compressions) {
            foreach ([null, ...$compressions] as $compression) {
                yield trim("v{$version} {$compression}") => [$version, $compression];
            }
        }
    }

    /** @dataProvider framings */
    public function testEveryKindOfMessageGoesThrough(int $version, ?string $compression): void
    {
        $session = self::framed(self::builder(), $version, $compression)->build()->connect(self::keyspace());
        [$table, $partition] = [self::$table, self::uniqueName()];
        $insert = $session->prepare("INSERT INTO {$table} (p, k, v) VALUES (?, ?, ?)");
        $session->execute("INSERT INTO {$table} (p, k, v) VALUES ('{$partition}', 0, 0x)");
        $session->execute($insert, ['arguments' => [$partition, 1, null]]);
        $batch = new BatchStatement();
        $batch->add($insert, [$partition, 2, new Blob('two')]);
        $batch->add("INSERT INTO {$table} (p, k, v) VALUES ('{$partition}', 3, 0x33)");
        $session->execute($batch);

        $first = $session->execute("SELECT v FROM {$table} WHERE p = ?", [
            'arguments' => [$partition],
            'page_size' => 3,
        ]);

        $values = array_map(static fn($row) => $row['v']?->toBinaryString(), [...$first, ...$first->nextPage()]);
        self::assertSame(['', null, 'two', '3'], $values);
        Expect::throws(InvalidQueryException::class, 'nowhere', static fn() => $session->execute(
            'SELECT * FROM nowhere',
        ));
    }

    /** @dataProvider framings */
    public function testPipelinedMessagesOfEverySizeKeepTheirBytes(int $version, ?string $compression): void
    {
        $session = self::framed(self::builder(), $version, $compression)->build()->connect(self::keyspace());
        [$table, $partition] = [self::$table, self::uniqueName()];
        $values = [random_bytes(3 * self::SEGMENT), str_repeat('compressible ', 200_000), random_bytes(2 << 20)];
        // With their headers, these requests and answers fall on both sides of a segment's size.
        array_push($values, ...array_map(random_bytes(...), range(self::SEGMENT - 130, self::SEGMENT, 10)));
        array_push($values, ...array_map(random_bytes(...), range(1, 2000, 4)));
        $all = static fn(string $cql, $arguments) => array_map(static fn($future) => $future->get(), array_map(
            static fn($k) => $session->executeAsync($cql, ['arguments' => $arguments($k)]),
            array_keys($values),
        ));

        $all("INSERT INTO {$table} (p, k, v) VALUES (?, ?, ?)", static fn($k) => [
            "{$partition}{$k}",
            $k,
            new Blob($values[$k]),
        ]);
        $answers = $all("SELECT v FROM {$table} WHERE p = ?", static fn($k) => ["{$partition}{$k}"]);

        $read = array_map(static fn($rows) => md5($rows->first()['v']->toBinaryString()), $answers);
        self::assertSame(array_map(md5(...), $values), $read);
    }

    /** @dataProvider framings */
    public function testTheVersionAndCompressionAreThoseOnTheWire(int $version, ?string $compression): void
    {
        $relay = SecuredServer::get()->relay();
        $session = self::framed(self::behind($relay), $version, $compression)->build()->connect(self::keyspace());
        [$table, $text] = [self::$table, str_repeat('compressible ', 20_000)];

        $session->execute("INSERT INTO {$table} (p, k, v) VALUES ('wire', 0, ?)", ['arguments' => [new Blob($text)]]);
        $read = $session->execute("SELECT v FROM {$table} WHERE p = 'wire'")->first()['v'];

        self::assertTrue($text === $read->toBinaryString());
        foreach (['client' => $version, 'server' => 0x80 | $version] as $sender => $firstByte) {
            $sent = array_column($relay->traffic(), $sender);
            self::assertSame([$firstByte], array_unique(array_map(static fn($bytes) => ord($bytes[0]), $sent)));
            self::assertSame($compression !== null, strlen(implode('', $sent)) < (strlen($text) / 4), $sender);
        }
    }

    /** @dataProvider framings */
    public function testAHeartbeatIsAnswered(int $version, ?string $compression): void
    {
        $relay = SecuredServer::get()->relay();
        $builder = self::framed(self::behind($relay), $version, $compression)->withConnectionHeartbeatInterval(1);
        $session = $builder->build()->connect();

        // This much of an option's name is in the answer even when that is compressed.
        $isAnswered = static fn() => str_contains(implode('', array_column($relay->traffic(), 'server')), 'COMPRES');

        Expect::eventually($isAnswered, 'a heartbeat is answered', 60);
        $session->close();
    }

    public function testFiftyAnswersInOneSegmentEachReachTheirRequest(): void
    {
        $relay = SecuredServer::get()->relay(<<<'PHP'
            $link->isHolding = ($link->isHolding ?? false) || str_contains($bytes, 'together');
            if ($fromClient || !$link->isHolding) { return null; }
            $link->unread = ($link->unread ?? '') . $bytes;
            $link->held = ($link->held ?? '') . Cassandra\Tests\Support\Segments::takePayloads($link->unread);
            return substr_count($link->held, 'together') < 50 ? '' : Cassandra\Tests\Support\Segments::wrap($link->held);
            PHP);
        $session = self::behind($relay)->build()->connect();

        $ask = static fn($number) => $session->executeAsync("SELECT (int) {$number} AS together FROM system.local");
        $futures = array_map($ask, range(1, 50));

        self::assertSame(range(1, 50), array_map(static fn($future) => $future->get()[0]['together'], $futures));
    }

    public function testAWrongChecksumClosesTheConnection(): void
    {
        $relay = SecuredServer::get()->relay('return $fromClient ? null : str_replace("intact", "broken", $bytes);');
        $session = self::behind($relay)->build()->connect();

        $ask = static fn() => $session->execute("SELECT (text) 'intact' AS v FROM system.local", [
            'idempotent' => false,
        ]);
        Expect::throws(TimeoutException::class, "a segment's checksum is wrong", $ask);

        $connections = count($relay->traffic());
        self::assertCount(1, $session->execute('SELECT key FROM system.local'));
        self::assertCount($connections + 1, $relay->traffic());
    }

    private static function behind(Relay $relay): Builder
    {
        return $relay->redirect(SecuredServer::get()->plainBuilder());
    }

    private static function framed(Builder $builder, int $version, ?string $compression): Builder
    {
        return $builder->withProtocolVersion($version)->withCompression($compression);
    }
}
