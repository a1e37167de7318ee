<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Certificates;
use Cassandra\Tests\Support\Fpm;
use PHPUnit\Framework\TestCase;

final class CertificateTest extends TestCase
{
    public function testAWorkerPicksUpFilesThatAreReplacedOnDisk(): void
    {
        $authority = Certificates::authority();
        $server = Certificates::issue('db', Certificates::LOOPBACK, $authority);
        $node = Node::start([...$server->nodeOptions(), '--tls-client-ca', $authority->certificate]);
        [$client, $stranger] = [
            Certificates::issue('client', Certificates::LOOPBACK, $authority),
            Certificates::issue('stranger', Certificates::LOOPBACK),
        ];
        [$trusted, $certificate, $key] = array_map(Certificates::joined(...), [
            $authority->certificate,
            $client->certificate,
            $client->key,
        ]);
        $fpm = new Fpm('');
        $connects = static fn() => 'connected' === $fpm->run(<<<PHP
            \$ssl = Cassandra::ssl()->withTrustedCerts('{$trusted}')->withClientCert('{$certificate}')->withPrivateKey('{$key}')->build();
            Cassandra::cluster()->withPort({$node->port})->withConnectTimeout(60)->withSSL(\$ssl)->build()->connect();
            echo 'connected';
            PHP);
        self::assertTrue($connects());

        copy($stranger->certificate, $trusted);
        self::assertFalse($connects(), 'The authority is no longer trusted');
        copy($authority->certificate, $trusted);
        self::assertTrue($connects());

        copy($stranger->certificate, $certificate) && copy($stranger->key, $key);
        self::assertFalse($connects(), 'The server does not know the new key');
        $renewed = Certificates::issue('renewed', Certificates::LOOPBACK, $authority);
        copy($renewed->certificate, $certificate) && copy($renewed->key, $key);
        self::assertTrue($connects());
    }
}
