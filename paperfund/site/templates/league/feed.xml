<?xml version="1.0" encoding="utf-8"?>
{% set base = publish.url.rstrip("/") ~ "/" if publish.url else "" %}
{% set id = "urn:paperfund:league:" ~ (site_name | safe_name) ~ ":" ~ began %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>{{ site_name | xml_text }}</title>
  <subtitle>A league of paper funds. This is a simulation, and not advice.</subtitle>
  <author><name>{{ site_name | xml_text }}</name></author>
  <link href="{{ base }}index.html"/>
  <link rel="self" href="{{ base }}feed.xml"/>
  <updated>{{ last.cutoff.isoformat() }}</updated>
  {% for day, title, cutoff in journal %}
  <entry>
    <id>{{ id }}:{{ day }}</id>
    <title>{{ day | long_date }}: {{ title }}</title>
    <link href="{{ base }}days/{{ day }}.html"/>
    <updated>{{ cutoff.isoformat() }}</updated>
    <summary>{{ title }}.</summary>
  </entry>
  {% endfor %}
</feed>
