<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra;
use Cassandra\Cluster\Builder;
use Cassandra\Testing\Node;

/**
 * A server that requires a password, TLS and a client certificate: the one whose `scripts/cassandra dir` is in
 * CASSANDRA_TEST_SECURED, or else a bundled node.
 */
final class SecuredServer
{
    public const USER = 'cassandra';

    public const PASSWORD = 'cassandra';

    private static ?self $instance = null;

    /**
     * @param string $trusted the server's self-signed certificate
     * @param string $client the client's key and certificate
     */
    private function __construct(
        public readonly int $port,
        public readonly string $trusted,
        public readonly string $client,
        public readonly ?Node $node = null,
    ) {}

    public static function get(): self
    {
        $directory = (string) getenv('CASSANDRA_TEST_SECURED');

        return self::$instance ??= $directory === ''
            ? self::startNode()
            : new self((int) basename($directory), "{$directory}/server.pem", "{$directory}/client.pem");
    }

    public function ssl(): Cassandra\SSLOptions\Builder
    {
        return Cassandra::ssl()->withTrustedCerts($this->trusted)->withClientCert($this->client);
    }

    /** With the address and the password, but without TLS. */
    public function plainBuilder(): Builder
    {
        return Cassandra::cluster()
            ->withPort($this->port)
            ->withCredentials(self::USER, self::PASSWORD)
            ->withConnectTimeout(60)
            ->withRequestTimeout(60);
    }

    public function builder(): Builder
    {
        return $this->plainBuilder()->withSSL($this->ssl()->build());
    }

    /** A relay that takes TLS off this server's connections, so that their bytes can be seen and changed. */
    public function relay(string $script = ''): Relay
    {
        $ssl = ['cafile' => $this->trusted, 'local_cert' => $this->client, 'peer_name' => 'localhost'];

        return new Relay("tls://127.0.0.1:{$this->port}", $script, upstreamSsl: $ssl);
    }

    private static function startNode(): self
    {
        $own = Certificates::issue('localhost', ['subjectAltName=DNS:localhost,IP:127.0.0.1']);
        $client = Certificates::issue('client', ['extendedKeyUsage=clientAuth'], Certificates::authority());
        $node = Node::start([
            ...$own->nodeOptions(),
            ...['--tls-client-ca', Certificates::authority()->certificate],
            ...['--user', self::USER . ':' . self::PASSWORD],
        ]);

        return new self(
            $node->port,
            $own->certificate,
            Certificates::joined($client->key, $client->certificate),
            $node,
        );
    }
}
