<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Fpm;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Proxy;

/**
 * Runs programs behind a proxy. Each has `$builder`, `$keyspace`, and `ask($session, $question)`, which has the server
 * say a text back.
 */
abstract class ProductionTestCase extends IntegrationTestCase
{
    protected static function prelude(int $port): string
    {
        return sprintf(<<<'PHP'
            $builder = Cassandra::cluster()->withPort(%d)->withProtocolVersion(4);
            $keyspace = '%s';
            const ECHO_TEXT = 'SELECT (text) ? AS answer FROM system.local';
            if (!function_exists('ask')) {
                function ask($session, $question) {
                    return $session->execute(ECHO_TEXT, ['arguments' => [$question]])[0]['answer'];
                }
            }
            PHP, $port, self::keyspace());
    }

    /** @param array<string, string> $ini */
    protected static function runBehind(Proxy $proxy, string $code, array $ini = []): Process
    {
        return Process::php(self::prelude($proxy->port) . $code, $ini);
    }

    /** @param array<string, int|string> $pool */
    protected static function fpmBehind(Proxy $proxy, array $pool = [], ?string $preload = null): Fpm
    {
        return new Fpm(self::prelude($proxy->port), $pool, $preload);
    }

    /** A proxy that holds back the requests with the word "slow" in them. */
    protected static function slowProxy(float $seconds): Proxy
    {
        return new Proxy(sprintf(
            'return $opcode !== %d && str_contains($body, "slow") ? %.3F : null;',
            Proxy::PREPARE,
            $seconds,
        ));
    }
}
