<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Session;

use Cassandra;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use PHPUnit\Framework\TestCase;

final class UrlTest extends TestCase
{
    public function testAUrlSetsWhatTheBuildersMethodsDo(): void
    {
        $url = " CASSANDRA://a%40b:p%2F:w@rd@db1:9142,db2,[::1]:9/shop/?datacenter=dc%201&consistency=Local_Quorum&connect_timeout=1.5&request_timeout=3&tls=false&\r\n";
        $byHand = Cassandra::cluster()
            ->withContactPoints('db1:9142', 'db2', '[::1]:9')
            ->withCredentials('a@b', 'p/:w@rd')
            ->withDatacenterAwareRoundRobinLoadBalancingPolicy('dc 1', 0, false)
            ->withDefaultConsistency(Cassandra::CONSISTENCY_LOCAL_QUORUM)
            ->withConnectTimeout(1.5)
            ->withRequestTimeout(3);

        self::assertSame((array) $byHand, (array) Cassandra::cluster()->withUrl($url));
        self::assertSame(
            (array) Cassandra::cluster()->withContactPoints('db'),
            (array) Cassandra::cluster()->withUrl('cassandra://db'),
        );
    }

    /** @dataProvider mistakes */
    public function testAMistakeIsNamedAndThePasswordIsNot(mixed $url, string $message): void
    {
        $thrown = Expect::throws(
            InvalidArgumentException::class,
            $message,
            static fn() => Cassandra::cluster()->withUrl($url),
        );

        self::assertStringNotContainsString('secret', $thrown->getMessage());
    }

    public static function mistakes(): iterable
    {
        $base = 'cassandra://user:secret@db';

        yield [false, 'got bool (is the environment variable set?)'];
        yield ['', 'must start with cassandra://'];
        yield ['mysql://user:secret@db', 'must start with cassandra://'];
        yield ['cassandra://user:secret@', 'no host'];
        yield ['cassandra://user:secret/1@db', '%2F'];
        yield ['cassandra://user:1?secret@db', '%3F'];
        yield ['cassandra://user:secret#@db', '%23'];
        yield ["{$base}:99999", "'db:99999' given"];
        yield ["{$base}/a/b", 'one keyspace'];
        yield ["{$base}?datacentre=secret", 'no parameter "datacentre"; there are: datacenter,'];
        yield ["{$base}?datacenter=a&datacenter=b", 'datacenter must be given once'];
        yield ["{$base}?tls", 'tls must be given once, with a value'];
        yield ["{$base}?tls=maybe", "tls must be true or false, 'maybe' given"];
        yield ["{$base}?tls=false&tls_ca=a", 'tls_ca contradicts'];
        yield ["{$base}?tls_verify=strict", 'identity, certificate or none'];
        yield ["{$base}?tls_key_passphrase=secret", 'needs tls_key'];
        yield ["{$base}?consistency=most", "'most' given"];
        yield ["{$base}?request_timeout=2s", "must be seconds, '2s' given"];
        yield ["{$base}?compression=zip", "'zip' given"];
    }

    public function testATraceShowsNoUrl(): void
    {
        $code = 'try { Cassandra::cluster()->withUrl("cassandra://u:secret@db:0"); } catch (Exception $e) { print_r($e); }';

        $output = Process::php($code, ['zend.exception_ignore_args' => '0'])->output();

        self::assertStringContainsString('withUrl', $output);
        self::assertStringNotContainsString('secret', $output);
    }
}
