<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Proxy;

/** Clusters that describe themselves oddly, as made up by a proxy in front of the server. */
final class DiscoveryTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT key FROM system.local';

    private const PEER_COLUMNS = [
        'peer' => "\0\x10",
        'native_address' => "\0\x10",
        'native_port' => "\0\x09",
        'host_id' => "\0\x0c",
        'data_center' => "\0\x0d",
        'tokens' => "\0\x22\0\x0d",
    ];

    public function testAServiceWithoutSomeSystemTablesOrAKnownPartitionerIsUsable(): void
    {
        $missing = '[0, pack("Nn", 0x2200, 0)]';
        $proxy = self::answering([
            'system.local WHERE' => self::rows(['partitioner' => "\0\x0d"], [['com.example.DefaultPartitioner']]),
            'system.peers_v2' => $missing,
            'system.peers' => self::rows(['peer' => "\0\x10"], []),
            'system_schema.keyspaces' => $missing,
        ]);

        $session = $proxy->builder()->build()->connect();

        self::assertCount(1, $session->execute(self::QUERY . ' where key = ?', ['arguments' => ['local']]));
        self::assertCount(2, $proxy->requests(Proxy::QUERY, 'FROM system.peers'), 'The older table is asked next');
    }

    public function testUnusablePeersAreSkippedWithOneWarningAndAWildcardAddressIsReplaced(): void
    {
        $second = new Proxy();
        $ownId = self::session()->execute('SELECT host_id FROM system.local')->first()['host_id']->uuid();
        $proxy = self::withPeers([
            self::peer(1, ['native_address' => null]),
            self::peer(2, ['host_id' => null]),
            self::peer(3, ['tokens' => null]),
            self::peer(4, ['host_id' => hex2bin(str_replace('-', '', $ownId))]),
            self::peer($second->port, ['native_address' => "\0\0\0\0"]),
        ]);

        $process = Process::php(
            <<<PHP
                \$session = Cassandra::cluster()->withPort({$proxy->port})->withProtocolVersion(4)->build()->connect();
                while (\$session->execute('SELECT key FROM system.local')->coordinator() !== '127.0.0.1:{$second->port}');
                PHP,
            ['cassandra.log_level' => 'WARN'],
        );

        self::assertSame(0, $process->status);
        self::assertMatchesRegularExpression(
            '/^\S+ \[WARN] cassandra: skipped 4 rows of the peers table[^\n]*\n$/',
            $process->stderr,
        );
    }

    public function testTheContactPointServesAtOnceThoughNoPeerCanBeReached(): void
    {
        $silent = stream_socket_server('tcp://127.0.0.1:0');
        $proxy = self::withPeers([self::peer((int) explode(':', stream_socket_get_name($silent, false))[1])]);
        $session = $proxy->builder()->withConnectTimeout(600)->build()->connect(null, 20);

        // Each keyspace has pools of its own.
        foreach (['system', 'system_schema', 'system_auth'] as $keyspace) {
            $session->execute("USE {$keyspace}", ['timeout' => 10]);
            self::assertSame(
                "127.0.0.1:{$proxy->port}",
                $session->execute(self::QUERY, ['timeout' => 10])->coordinator(),
            );
        }
    }

    public function testAnAdvertisedAddressIsTranslated(): void
    {
        $second = new Proxy();
        $proxy = self::withPeers([self::peer(1)]);

        $session = $proxy
            ->builder()
            ->withAddressTranslation(['127.0.0.1:1' => "127.0.0.1:{$second->port}"])
            ->build()
            ->connect();

        $isUsed = static fn() => $session->execute(self::QUERY)->coordinator() === "127.0.0.1:{$second->port}";
        Expect::eventually($isUsed, 'the peer is reached at its other address');
    }

    public function testDdlReturnsOnlyWhenThePeersHaveTheNewSchema(): void
    {
        $second = new Proxy();
        $peer = self::peer($second->port);
        $columns = ['host_id' => "\0\x0c", 'schema_version' => "\0\x0c"];
        $version = static fn(string $letter) => self::rows($columns, [[$peer['host_id'], str_repeat($letter, 16)]]);
        $proxy = self::answering([
            'schema_version FROM system.local' => $version('n'),
            'schema_version FROM system.peers' => "++\$GLOBALS['checks'] < 3 ? {$version('o')} : {$version('n')}",
            'system.peers_v2' => self::rows(self::PEER_COLUMNS, [$peer]),
        ]);
        $session = $proxy->builder()->withRequestTimeout(60)->build()->connect(self::keyspace());

        $session->execute('CREATE TABLE agreed (k int PRIMARY KEY)');

        self::assertCount(3, $proxy->requests(Proxy::QUERY, 'schema_version FROM system.peers'));
    }

    public function testTheApplicationIsNamedToTheServer(): void
    {
        $proxy = new Proxy();

        $proxy->builder()->withApplicationName('shop')->withApplicationVersion('2.7')->build()->connect();

        self::assertCount(2, $proxy->requests(
            Proxy::STARTUP,
            "\0\x10APPLICATION_NAME\0\4shop\0\x13APPLICATION_VERSION\0\x032.7",
        ));
    }

    private static function peer(int $port, array $changes = []): array
    {
        return array_replace([
            'peer' => inet_pton('127.0.0.1'),
            'native_address' => inet_pton('127.0.0.1'),
            'native_port' => pack('N', $port),
            'host_id' => pack('JJ', 0, $port),
            'data_center' => 'datacenter1',
            'tokens' => pack('NN', 1, 1) . '7',
        ], $changes);
    }

    private static function withPeers(array $peers): Proxy
    {
        return self::answering(['system.peers_v2' => self::rows(self::PEER_COLUMNS, $peers)]);
    }

    /** @param array<string, string> $answers PHP expressions, each by a text in the queries that it answers */
    private static function answering(array $answers): Proxy
    {
        $script = '$GLOBALS["checks"] ??= 0;';
        foreach ($answers as $text => $answer) {
            $script .= "if (str_contains(\$body, '{$text}')) return {$answer};";
        }

        return new Proxy($script);
    }

    /** @param array<string, string> $columns each type's bytes, by the column's name */
    private static function rows(array $columns, array $rows): string
    {
        $body = pack('NNN', 2, 1, count($columns)) . "\0\1k\0\1t";
        foreach ($columns as $name => $type) {
            $body .= pack('n', strlen($name)) . $name . $type;
        }
        $body .= pack('N', count($rows));
        foreach (array_merge(...array_map('array_values', $rows)) as $cell) {
            $body .= $cell === null ? pack('N', -1) : pack('N', strlen($cell)) . $cell;
        }

        return "[8, hex2bin('" . bin2hex($body) . "')]";
    }
}
