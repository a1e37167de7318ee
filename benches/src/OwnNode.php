<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Certificates;
use Closure;

/** The bundled node, or cluster, that is started for one workload. */
final class OwnNode
{
    /**
     * @param Closure(Dataset): iterable<string> $statements what it holds
     * @param Closure(): list<string>|null $options of `cassandra-node serve`
     */
    public function __construct(
        private readonly Closure $statements,
        private readonly Transport $transport = Transport::Usual,
        private readonly ?Closure $options = null,
    ) {}

    /** @param Closure(Endpoint): mixed $work */
    public function serve(Dataset $dataset, Closure $work): mixed
    {
        $script = tmpfile();
        foreach (($this->statements)($dataset) as $cql) {
            fwrite($script, "{$cql};\n");
        }
        $identity = $this->transport === Transport::Tls
            ? Certificates::issue('127.0.0.1', Certificates::LOOPBACK)
            : null;
        $node = Node::start([
            ...['--init', stream_get_meta_data($script)['uri']],
            ...($identity?->nodeOptions() ?? []),
            ...($this->options?->__invoke() ?? []),
        ]);

        return $work(new Endpoint($node->host, $node->port, $this->transport, $identity?->certificate));
    }
}
