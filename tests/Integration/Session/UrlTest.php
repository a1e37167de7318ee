<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\SecuredServer;
use Cassandra\Tests\Support\Server;

final class UrlTest extends IntegrationTestCase
{
    /** @group secured */
    public function testItCarriesThePasswordAndTheTlsSettings(): void
    {
        $server = SecuredServer::get();
        [$trusted, $client] = [rawurlencode($server->trusted), rawurlencode($server->client)];
        $base = sprintf(
            'cassandra://%s:%s@127.0.0.1:%d/system?connect_timeout=60',
            SecuredServer::USER,
            SecuredServer::PASSWORD,
            $server->port,
        );
        $connect = static fn(string $parameters) => Cassandra::cluster()
            ->withUrl("{$base}&tls_cert={$client}&tls_key={$client}&{$parameters}")
            ->build()
            ->connect();

        self::assertCount(1, $connect("tls_ca={$trusted}")->execute('SELECT key FROM local'));
        self::assertCount(1, $connect('tls_verify=none')->execute('SELECT key FROM local'));
        Expect::throws(InvalidArgumentException::class, 'certificate', static fn() => $connect('tls=true'));
    }

    public function testItsKeyspaceIsTheDefaultOfConnect(): void
    {
        $count = 'SELECT count(*) FROM ' . self::createTable('k int PRIMARY KEY');
        [$server, $keyspace] = [Server::get(), self::keyspace()];

        $cluster = Cassandra::cluster()
            ->withUrl("cassandra://{$server->host}:{$server->port}/{$keyspace}?plain_values=true&compression=lz4")
            ->build();

        self::assertSame(['count' => 0], $cluster->connect()->execute($count)->first());
        self::assertCount(1, $cluster->connectAsync('system')->get()->execute('SELECT key FROM local'));
        Expect::throws(InvalidQueryException::class, 'No keyspace', static fn() => $cluster
            ->connect('')
            ->execute($count));
    }
}
