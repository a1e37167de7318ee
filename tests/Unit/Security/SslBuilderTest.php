<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Security;

use Cassandra;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\SSLOptions;
use Cassandra\Tests\Support\Certificates;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use PharData;
use PHPUnit\Framework\TestCase;
use TypeError;

final class SslBuilderTest extends TestCase
{
    public function testSettersReturnTheBuilderAndTheClusterBuilderShowsTheOptions(): void
    {
        $own = Certificates::authority();
        $builder = new SSLOptions\Builder();

        self::assertSame(
            $builder,
            $builder
                ->withTrustedCerts($own->certificate)
                ->withVerifyFlags(Cassandra::VERIFY_PEER_CERT | Cassandra::VERIFY_PEER_IDENTITY)
                ->withClientCert($own->certificate)
                ->withPrivateKey($own->key),
        );
        $options = $builder->build();
        self::assertSame($options, ((array) Cassandra::cluster()->withSSL($options))['sslOptions']);
        Expect::throws(TypeError::class, 'SSLOptions', static fn() => Cassandra::cluster()->withSSL($builder));
    }

    /**
     * @testWith ["withTrustedCerts"]
     *           ["withClientCert"]
     *           ["withPrivateKey"]
     */
    public function testASetterRefusesWhatIsNoReadableFile(string $method): void
    {
        $refuses = static fn($path, $message) => Expect::throws(
            InvalidArgumentException::class,
            $message,
            static fn() => Cassandra::ssl()->$method($path)->build(),
        );
        $key = Certificates::authority()->key;

        $refuses("{$key}.missing", "The path '{$key}.missing' doesn't exist or is not readable");
        $refuses('', "The path '' doesn't exist");
        $refuses("{$key}\0", "doesn't exist");
        $refuses([$key], 'path must be the path of a PEM file, an array given');
        $refuses(file_get_contents($key), 'not its contents');
        $refuses(__DIR__, 'not a regular file');
    }

    public function testUnknownFlagsAreRefused(): void
    {
        foreach ([-1, 8] as $flags) {
            Expect::throws(
                InvalidArgumentException::class,
                'VERIFY_*',
                static fn() => Cassandra::ssl()->withVerifyFlags($flags),
            );
        }
    }

    public function testBuildSaysWhatIsWrongWithACertificateFile(): void
    {
        $own = Certificates::authority();
        $pem = file_get_contents($own->certificate);
        $store = Certificates::openssl(
            'pkcs12',
            '-export',
            '-in',
            $own->certificate,
            '-inkey',
            $own->key,
            '-passout',
            'pass:',
        );
        $problems = [
            'it holds no certificate in PEM form' => '',
            'it holds no certificate, but a block of type PRIVATE KEY' => file_get_contents($own->key),
            'a PEM block in it is damaged or cut short' => $pem . substr($pem, 0, 200),
            'certificate 2 is damaged' => "{$pem}-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
            'it is not PEM text' => $store,
        ];
        foreach ($problems as $problem => $contents) {
            $build = Cassandra::ssl()->withTrustedCerts($file = Certificates::file($contents))->build(...);
            Expect::throws(InvalidArgumentException::class, "'{$file}': {$problem}", $build, 0x0300_0001);
        }
    }

    public function testBuildSaysWhatIsWrongWithAKey(): void
    {
        $certificate = Certificates::authority()->certificate;
        $weak = Certificates::openssl('genpkey', '-algorithm', 'RSA', '-pkeyopt', 'rsa_keygen_bits:1024');
        $problems = [
            'it holds no private key, but a block of type CERTIFICATE' => $certificate,
            "it belongs to no certificate in '{$certificate}'" => Certificates::issue('other')->key,
            'is not RSA of 2,048' => Certificates::file($weak),
        ];
        foreach ($problems as $problem => $key) {
            $ssl = Cassandra::ssl()->withTrustedCerts($certificate)->withClientCert($certificate)->withPrivateKey($key);
            Expect::throws(InvalidArgumentException::class, $problem, $ssl->build(...), 0x0300_0002);
        }
    }

    public function testARelativePathKeepsItsMeaningWhenTheDirectoryChanges(): void
    {
        $path = var_export(Certificates::authority()->certificate, true);
        $code = "chdir(dirname({$path})); \$ssl = Cassandra::ssl()->withTrustedCerts(basename({$path})); chdir('/');";

        self::assertSame(SSLOptions::class, Process::php($code . 'echo $ssl->build()::class;')->output());
    }

    public function testAFileMayBeInsideAnArchive(): void
    {
        $archive = Certificates::file('') . '.tar';
        (new PharData($archive))->addFile(Certificates::authority()->certificate, 'ca.pem');

        self::assertInstanceOf(
            SSLOptions::class,
            Cassandra::ssl()->withTrustedCerts("phar://{$archive}/ca.pem")->build(),
        );
    }

    public function testOpenBasedirHolds(): void
    {
        $path = var_export(Certificates::authority()->certificate, true);

        $process = Process::php("Cassandra::ssl()->withTrustedCerts({$path});", ['open_basedir' => __DIR__]);

        self::assertStringContainsString("doesn't exist or is not readable", $process->stderr);
    }
}
